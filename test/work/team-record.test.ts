import { expect, test } from 'vitest';
import { honest, projectWith } from './project.js';

const sharedRefs = ({ git }) =>
  git('ls-remote', 'origin', 'refs/formicary/outcomes/*').split('\n').filter(Boolean);

test("a teammate's clone starts from the team's record, and counts nothing twice", async () => {
  const first = projectWith({ ada: honest }, { ids: ['BL-001', 'BL-003'], remote: true });
  const { id } = await first.work();
  await first.run('merge', id);

  const [tip, ref] = sharedRefs(first)[0].split('\t');
  expect(first.git('show', `${tip}:outcomes.json`)).not.toMatch(/shout|toUpperCase|tester/i);

  // Someone else's ref holds a copy of that record, and another holds no record at all.
  first.git('push', '-q', 'origin', `${tip}:${ref}-copy`, 'HEAD:refs/formicary/outcomes/junk');

  const second = first.clone();
  const { stdout, stderr } = await second.run('report');
  expect(stdout).toMatch(/ada +1 of 1 \(21% to 100%\) +0 +0 +0 +0 +\$0\.10 \(\$0\.10 to \$0\.48\)/);
  expect(stderr).toContain('outcomes/junk cannot be read');

  await second.work();
  const [task] = await second.json('tasks');
  const { events } = await second.json('trace', task.id);

  expect(
    events.find(({ type, method }) => type === 'answered' && method === 'assess').reply[0].records,
  ).toMatchObject([{ agent: 'ada', attempts: 1 }]);
  expect(await second.json('verify')).toMatchObject({ ok: true });
  expect((await first.json('report')).agents).toMatchObject([
    { mergedAsDelivered: 1, open: 1, spentUsd: 0.2 },
  ]);
  expect(await first.json('agents')).toMatchObject([{ overall: { attempts: 2 } }]);
}, 240_000);

test('a team can keep its outcomes off the remote', async () => {
  const settings = { work: { shareOutcomes: false } };
  const project = projectWith({ ada: honest }, { ids: ['BL-001'], remote: true, settings });

  await project.work();

  expect(sharedRefs(project)).toEqual([]);
});
