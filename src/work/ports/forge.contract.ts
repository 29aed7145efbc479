import { expect, test } from 'vitest';

/**
 * What every forge does. `start` gives a `forge`; `push(branch)`, which pushes one more commit and returns it;
 * `headOf(branch)`; `shown(pullRequest)`, its title, body and base; and `people`, as in the forge in memory.
 */
export function forgeContract(start) {
  const proposal = { branch: 'formicary/BL-001', base: 'main', title: 'BL-001: Add', body: 'Checked.' };

  async function opened() {
    const world = await start();
    const head = await world.push(proposal.branch);
    return { ...world, head, pullRequest: await world.forge.propose(proposal) };
  }

  test('proposing a branch again updates its one pull request, and text stays text', async () => {
    const { forge, pullRequest, push, shown } = await opened();
    const change = { base: 'release', title: '--admin $(true) "é"', body: '@file\n`id` {owner} \\n' };
    await push('release');

    expect(await forge.whyUnavailable()).toBeUndefined();
    expect(await forge.propose({ ...proposal, ...change })).toEqual(pullRequest);
    expect(shown(pullRequest)).toMatchObject(change);
    await expect(forge.propose({ ...proposal, branch: 'unpushed' })).rejects.toMatchObject({
      code: 'forge_failed',
    });
  });

  test('remarks come oldest first with lasting keys, and red CI ends with the commit that it ran on', async () => {
    const { forge, pullRequest, people, push, head } = await opened();
    people.comment(pullRequest, 'Rename it.');
    people.comment(pullRequest, 'Rename it.');
    await people.goRed(pullRequest, 'lint');

    const before = await forge.read(pullRequest);
    const comment = { kind: 'comment', by: 'maintainer', text: 'Rename it.' };
    const red = { kind: 'ci', text: expect.stringContaining('lint') };
    expect(before).toMatchObject({ kind: 'open', head, remarks: [comment, comment, red] });
    expect(new Set(before.remarks.map(({ key }) => key)).size).toBe(3);

    const next = await push(proposal.branch);
    expect(await forge.read(pullRequest)).toEqual({
      kind: 'open',
      head: next,
      remarks: before.remarks.slice(0, 2),
    });
  });

  test('only the head that was checked is merged, and only once', async () => {
    const { forge, pullRequest, push, headOf, head } = await opened();
    const main = headOf('main');
    const next = await push(proposal.branch);

    await expect(forge.merge(pullRequest, head)).rejects.toThrow(/Head branch was modified/);
    expect(headOf('main')).toBe(main);

    const commit = await forge.merge(pullRequest, next);
    expect(commit).not.toBe(main);
    expect(await forge.merge(pullRequest, next)).toBe(commit);
    expect(headOf('main')).toBe(commit);
  });

  test("a person's merge is seen, and closing does not undo it", async () => {
    const { forge, pullRequest, people, headOf } = await opened();
    await people.merge(pullRequest);

    await forge.close(pullRequest);
    expect(await forge.read(pullRequest)).toEqual({
      kind: 'merged',
      commit: headOf('main'),
      by: 'maintainer',
    });
  });

  test('a closed pull request is not merged, and its branch gets a new one', async () => {
    const { forge, pullRequest, head } = await opened();
    await forge.close(pullRequest);
    await forge.close(pullRequest);

    expect(await forge.read(pullRequest)).toEqual({ kind: 'closed' });
    await expect(forge.merge(pullRequest, head)).rejects.toMatchObject({ code: 'forge_failed' });
    expect(await forge.propose(proposal)).not.toEqual(pullRequest);
  });
}
