import { expect, test } from 'vitest';

const ITEMS = [
  { id: 'BL-001', title: 'Store readings', files: ['src/store.js'] },
  { id: 'BL-002', title: 'Index readings', files: ['src/store.js'] },
  { id: 'BL-003', title: 'Chart readings', dependsOn: ['BL-001'] },
];

/**
 * What every backlog does. `start(items)` gives a team: the backlogs `ours` and `theirs` of two clones,
 * `deliver(id)` for a new change's `{ branch, base, commit }`, `land(id, change)` and `revert(id, commit)` for the
 * commit that main gains, `close(id)`, `expire(id)`, and `offline(isOffline)` for our clone.
 */
export function backlogContract(start) {
  async function seen(backlog, id = 'BL-001') {
    await backlog.refresh();
    return (await backlog.items()).find((item) => item.id === id);
  }

  async function inReview(team, id = 'BL-001') {
    expect(await team.ours.claim(id)).toEqual({ kind: 'won' });
    const change = await team.deliver(id);
    await team.ours.tell(id, { state: 'in review', account: 'Stored.', ...change });
    return change;
  }

  test('items are listed once, found by any spelling, and briefed', async () => {
    const { ours } = await start(ITEMS);

    expect(await ours.items()).toMatchObject([
      { id: 'BL-001', status: 'open', isWork: true, wasDropped: false, files: ['src/store.js'] },
      { id: 'BL-002', waitingFor: [] },
      { id: 'BL-003', waitingFor: ['BL-001'] },
    ]);
    expect(await ours.resolve('bl-001')).toBe('BL-001');
    await expect(ours.resolve('BL-404')).rejects.toMatchObject({ code: 'no_such_item' });
    expect(await ours.brief('BL-001')).toMatch(/^# BL-001: Store readings/);
    expect(await ours.uncovered('BL-001', '/nowhere')).toEqual([]);
  });

  test("a person's words become an open item for the whole team, also the first", async () => {
    const { ours, theirs } = await start([]);
    expect(await ours.items()).toEqual([]);

    const id = await ours.add('Round the readings\n\nTwo places are enough.');

    expect(await seen(theirs, id)).toMatchObject({
      title: 'Round the readings',
      status: 'open',
      whyNot: undefined,
    });
    expect(await theirs.brief(id)).toContain('Two places are enough.');
    expect(await theirs.claim(id)).toEqual({ kind: 'won' });
  });

  test('one clone wins an item and its files, and only it can renew or end the claim', async () => {
    const { ours, theirs } = await start(ITEMS);

    const answers = await Promise.all([ours.claim('BL-001'), theirs.claim('BL-001')]);
    expect(answers.map(({ kind }) => kind).sort()).toEqual(['lost', 'won']);
    const [winner, loser] = answers[0].kind === 'won' ? [ours, theirs] : [theirs, ours];

    await loser.tell('BL-001', { state: 'released' });
    expect(await loser.claim('BL-002')).toEqual({ kind: 'lost', why: 'BL-001 is changing the same files' });
    expect(await winner.claim('BL-001')).toEqual({ kind: 'won' });
    expect(await seen(winner)).toMatchObject({ status: 'in progress', claim: { isOurs: true } });
    expect(await seen(loser)).toMatchObject({ status: 'in progress', claim: { isOurs: false } });

    await winner.tell('BL-001', { state: 'released' });
    expect(await loser.claim('BL-001')).toEqual({ kind: 'won' });
  });

  test('an expired claim is renewed unless someone else has taken the item', async () => {
    const { ours, theirs, expire } = await start(ITEMS);
    await ours.claim('BL-001');

    expire('BL-001');
    expect(await seen(ours)).toMatchObject({ status: 'open', claim: undefined });
    expect(await ours.claim('BL-001')).toEqual({ kind: 'won' });
    expect((await theirs.claim('BL-001')).kind).toBe('lost');

    expire('BL-001');
    expect(await theirs.claim('BL-001')).toEqual({ kind: 'won' });
    expect((await ours.claim('BL-001')).kind).toBe('lost');
  });

  test('offline, no claim is made, and a standing waits for the remote', async () => {
    const { ours, theirs, offline } = await start(ITEMS);
    await ours.claim('BL-001');

    offline(true);
    expect(await ours.claim('BL-003')).toEqual({ kind: 'unconfirmed' });
    expect(await ours.tell('BL-001', { state: 'dropped' })).toBe(false);
    expect(await ours.refresh()).toBe(false);
    expect(await seen(ours)).toMatchObject({ wasDropped: true });

    offline(false);
    expect(await ours.refresh()).toBe(true);
    expect(await seen(theirs)).toMatchObject({ status: 'open', wasDropped: true });
    expect(await seen(theirs, 'BL-003')).toMatchObject({ status: 'open', claim: undefined });
  });

  test('an item with a question stays claimed, and is not started elsewhere when the claim expires', async () => {
    const { ours, theirs, expire } = await start(ITEMS);
    await ours.claim('BL-001');

    expect(await ours.tell('BL-001', { state: 'asking', text: 'Litres or gallons?' })).toBe(true);
    expect((await theirs.claim('BL-001')).kind).toBe('lost');

    expire('BL-001');
    expect((await seen(theirs)).whyNot).toContain('Litres or gallons?');
    expect((await seen(ours)).whyNot).toBeUndefined();
  });

  test('a review ends the claim, only its clone takes the item back, and a drop lasts until the next claim', async () => {
    const team = await start(ITEMS);
    const { ours, theirs } = team;

    await inReview(team);
    await theirs.tell('BL-001', { state: 'dropped' });
    expect(await theirs.claim('BL-001')).toEqual({ kind: 'lost', why: 'it is in review' });
    expect(await seen(theirs)).toMatchObject({ status: 'in review', claim: undefined });

    await ours.claim('BL-001');
    expect(await seen(theirs)).toMatchObject({ status: 'in progress' });

    await inReview(team);
    await ours.tell('BL-001', { state: 'dropped' });
    expect(await seen(theirs)).toMatchObject({ status: 'open', wasDropped: true });

    await theirs.claim('BL-001');
    expect(await seen(ours)).toMatchObject({ wasDropped: false });
  });

  test('a landing finishes an item, a revert opens it, and only a newer landing finishes it again', async () => {
    const team = await start(ITEMS);
    const { ours, theirs } = team;

    const first = await team.land('BL-001', await inReview(team));
    expect(await seen(theirs)).toMatchObject({ status: 'done', landed: first, reverted: undefined });
    expect(await seen(theirs, 'BL-003')).toMatchObject({ waitingFor: [] });
    await ours.tell('BL-001', { state: 'merged', commit: first });

    const revert = await team.revert('BL-001', first);
    await ours.tell('BL-001', { state: 'merged', commit: first });
    expect(await seen(theirs)).toMatchObject({ status: 'open', landed: first, reverted: { commit: revert } });

    const change = await inReview(team);
    expect(await seen(theirs)).toMatchObject({ status: 'in review', landed: first });

    const second = await team.land('BL-001', change);
    expect(await seen(theirs)).toMatchObject({ status: 'done', landed: second });
  });

  test('an item that is merged or closed stays so, and cannot be claimed', async () => {
    const team = await start(ITEMS);
    const { ours, theirs } = team;

    const { commit } = await inReview(team);
    await ours.tell('BL-001', { state: 'merged', commit });
    await ours.claim('BL-002');
    await team.close('BL-002');

    for (const [id, status] of Object.entries({ 'BL-001': 'done', 'BL-002': 'closed' })) {
      await ours.tell(id, { state: 'dropped' });
      expect(await seen(theirs, id)).toMatchObject({ status, claim: undefined, wasDropped: false });
      expect((await ours.claim(id)).kind).toBe('lost');
    }
  });
}
