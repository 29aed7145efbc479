import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { formicary } from '../support/command.js';
import { writeFiles } from '../support/folders.js';
import {
  ANALYSIS,
  at,
  BACKLOG,
  backlogOf,
  commit,
  git,
  HANDOFFS,
  pull,
  read,
  team,
  worktree,
} from './team.fixture.js';

const spec = (id, scenario) => `# ${id}: ${scenario}

## Benefit

Nobody has to visit.

\`\`\`gherkin
Scenario: ${scenario}
\`\`\`

## Divergences

None
`;

test('three people go from ideas to a release over a protected main, and nothing is lost or doubled', async () => {
  const { clone, merge } = await team({
    '_devprocess/analysis/BA-meterbook.md': ANALYSIS,
    '_devprocess/context/roadmap.md': '# Roadmap\n\n- OUT-1: Readings arrive on time\n',
    'formicary.yaml': 'pulse:\n  test: "true"\n  fitness:\n    no-fax: "! grep -r fax src"\n',
  });
  const clones = ['ana', 'ben', 'cem'].map(clone);
  const people = await Promise.all(clones.map((folder) => at(folder)));
  const [ana, ben, cem] = people;

  commit(clones[0], 'Try main', { 'direct.txt': '' });
  expect(() => git(clones[0], 'push', 'origin', 'main')).toThrow(/protected/);
  git(clones[0], 'reset', '-q', '--hard', 'origin/main');

  await ana.sign('analysis');
  expect(await ana.handoff('analysis')).toMatchObject({ kind: 'logged', next: 'requirements' });

  const texts = ['Photo of the meter', 'Reminder by mail', 'Yearly overview'];
  const ideas = await Promise.all(people.map((person, index) => person.idea(texts[index])));
  expect(ideas.map(({ id }) => id).sort()).toEqual(['IDEA-001', 'IDEA-002', 'IDEA-003']);

  git(clones[0], 'switch', '-qc', 'epic');
  const epic = await ana.create({ type: 'epic', title: 'Readings' });
  commit(clones[0], 'Add the epic');
  merge(clones[0]);
  clones.forEach(pull);

  const accepted = await Promise.all(
    people.map((person, index) => person.accept(ideas[index].id, { epic: epic.id, outcome: 'OUT-1' })),
  );
  const ids = accepted.map(({ item }) => item).sort();
  expect(ids).toEqual(['FEATURE-001-001', 'FEATURE-001-002', 'FEATURE-001-003']);

  // All three go for the same item first, each from a worktree, and take the next when they lose.
  const trees = clones.map((folder, index) => worktree(folder, `work-${index}`));
  const won = await Promise.all(
    trees.map(async (tree) => {
      const pulse = await at(tree);
      for (const id of ids) if ((await pulse.claim(id)).kind === 'won') return id;
    }),
  );
  expect(won.toSorted()).toEqual(ids);

  await Promise.all(
    trees.map(async (tree, index) => {
      const pulse = await at(tree);
      const id = won[index];
      const decision = await pulse.create({ type: 'adr', title: `Decision ${index}` });
      await pulse.set(decision.id, 'status', 'accepted');
      writeFiles(tree, {
        [(await pulse.spec(id)).file]: spec(id, `Part ${index} works`),
        [`src/part-${index}.test.js`]: `test('Part ${index} works')`,
      });

      for (const phase of ['requirements', 'coding', 'testing']) {
        expect(await pulse.handoff(phase, { item: id, note: `${phase} of ${id}` })).toMatchObject({
          kind: 'logged',
        });
      }
      await pulse.status({ done: id });
      commit(tree, `Build part ${index}\n\n${(await pulse.done(id)).trailer}`);
    }),
  );
  expect(await cem.claim(won[0])).toMatchObject({ kind: 'closed', status: 'in review' });

  // A sync reaches main between the work branches, and conflicts with none of them.
  merge(trees[0]);
  pull(clones[1]);
  git(clones[1], 'switch', '-qc', 'sync-1');
  await ben.sync();
  merge(clones[1]);
  merge(trees[1]);
  merge(trees[2]);

  pull(clones[2]);
  expect((await cem.notes()).items.map(({ id }) => id)).toEqual(ids);
  expect((await cem.gate('release')).ok).toBe(false);
  expect((await cem.sign('release')).ok).toBe(true);
  await cem.handoff('release');
  git(clones[2], 'switch', '-qc', 'sync-2');
  await cem.sync();
  merge(clones[2]);

  // A newcomer who has only the files sees all of it.
  const fresh = clone('dora');
  const dora = await at(fresh, { offline: true });
  expect((await dora.list()).map(({ id, status }) => `${id} ${status}`)).toEqual([
    'EPIC-001 planned',
    ...ids.map((id) => `${id} done`),
    ...['ADR-001', 'ADR-002', 'ADR-003'].map((id) => `${id} accepted`),
  ]);
  expect((await dora.ideas()).map(({ status }) => status)).toEqual(['accepted', 'accepted', 'accepted']);
  expect(read(fresh, HANDOFFS).match(/^## /gm)).toHaveLength(11);
  expect(readdirSync(join(fresh, '_devprocess/context/status'))).toHaveLength(3);
  expect(await dora.check()).toMatchObject({ ok: true, findings: [] });

  const backlog = read(fresh, BACKLOG);
  expect((await (await at(fresh)).sync()).files).toEqual([]);
  expect(read(fresh, BACKLOG)).toBe(backlog);
});

test('of twenty processes that claim one item under one name, in clones and worktrees, exactly one wins', async () => {
  const { clone } = await team(backlogOf('BL-1 | Race | Ready'));
  const clones = ['ana', 'ben', 'cem'].map(clone);
  const folders = [...clones, worktree(clones[0], 'second')];

  const runs = await Promise.all(
    Array.from({ length: 20 }, (_, index) =>
      formicary(['pulse', 'claim', 'BL-1', '--as', 'agent', '--json'], {
        cwd: folders[index % folders.length],
      }),
    ),
  );

  const answers = runs.map(({ exitCode, stdout }) => `${exitCode} ${JSON.parse(stdout).kind}`).sort();
  expect(answers).toEqual(['0 won', ...Array(19).fill('1 held')]);
});
