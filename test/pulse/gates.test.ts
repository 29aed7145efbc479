import { expect, test } from 'vitest';
import { prepareCopy } from '../../src/app/prepare-copy.js';
import { canConfine } from '../support/confinement.js';
import { temporaryFolder, writeFiles } from '../support/folders.js';
import {
  ANALYSIS,
  at,
  BACKLOG,
  backlogOf,
  commit,
  edit,
  git,
  HANDOFFS,
  read,
  repository,
  rulesBroken,
  sample,
} from './team.fixture.js';

const BA = '_devprocess/analysis/BA-meterbook.md';
const SPEC = '_devprocess/requirements/features/FEAT-1-1-photo.md';
const AUDIT = '_devprocess/analysis/security/AUDIT-meterbook-2026-01-01.md';
const FEATURE = backlogOf('EPIC-1 | Readings | Active', 'FEAT-1-1 | Photo | Ready');

async function failing(folder, phase, options = {}) {
  const { conditions } = await (await at(folder)).gate(phase, options);
  return conditions.filter(({ problems }) => problems.length).map(({ name }) => name);
}

test('a fresh init passes the check, and no gate passes on its templates', async () => {
  const folder = await repository();
  expect(await rulesBroken(folder)).toEqual([]);

  for (const phase of [
    'analysis',
    'requirements',
    'architecture',
    'coding',
    'testing',
    'security',
    'release',
  ]) {
    expect(await failing(folder, phase), phase).not.toEqual([]);
  }
});

test('the analysis needs a number and a signature, which an edit voids and an agent cannot give', async () => {
  const folder = temporaryFolder({ ...backlogOf(), [BA]: ANALYSIS.replace('90% of', 'Most') });
  const pulse = await at(folder);
  expect((await pulse.sign('analysis')).signedBy).toEqual([]);
  expect(await failing(folder, 'analysis')).toEqual(['success can be measured', 'a person has signed']);

  writeFiles(folder, { [BA]: ANALYSIS });
  const agent = await at(folder, { agent: true });
  await expect(agent.sign('analysis')).rejects.toThrow(/An agent cannot/);
  await expect(agent.handoff('analysis', { skip: 'hurry' })).rejects.toThrow(/An agent cannot/);
  await pulse.sign('analysis');
  edit(folder, BA, (text) => text.replaceAll('\n', '\r\n'));
  expect(await failing(folder, 'analysis')).toEqual([]);

  edit(folder, BA, (text) => text.replace('90%', '50%'));
  expect(await failing(folder, 'analysis')).toEqual(['a person has signed']);
});

test('a feature needs an epic, a benefit, criteria and numbers', async () => {
  const folder = temporaryFolder({ ...FEATURE, [SPEC]: '# Photo\n\n## Quality needs\n\n- NFR-1: Fast\n' });
  expect(await failing(folder, 'requirements')).toEqual([
    'each has an epic',
    'each has a benefit',
    'each has acceptance criteria',
    'quality needs have numbers',
  ]);

  writeFiles(folder, {
    [SPEC]:
      '# Photo quality in tasks\n\nEpic: EPIC-01\n\nI attach it so that nobody visits.\n\n- [ ] It is kept\n\n## Quality needs\n\n- Within 2 s\n',
  });
  expect(await failing(folder, 'requirements')).toEqual([]);
});

test('a significant requirement needs a decision with options, and the plan names it', async () => {
  const adr = 'docs/adr/0001-store.md';
  const plan = '_devprocess/requirements/handoff/plan-context.md';
  const folder = temporaryFolder({
    '_devprocess/requirements/handoff/architect-handoff-v2.md':
      '## Significant requirements\n\n- ASR-1: Keep photos for years\n',
    [adr]: '# Store\n\nStatus: accepted\n\nFor ASR-1.\n\n## Considered options\n\n- Files\n',
    [plan]: '# Plan\n',
  });
  expect(await failing(folder, 'architecture')).toHaveLength(2);

  edit(folder, adr, (text) => `${text}- A database\n`);
  edit(folder, plan, (text) => `${text}\nFollow ADR-1.\n`);
  expect(await failing(folder, 'architecture')).toEqual([]);
});

test('coding needs a claim, a build, fitness and recorded divergences', async () => {
  const folder = temporaryFolder({
    ...FEATURE,
    [SPEC]: '# Photo\n',
    'formicary.yaml': 'pulse:\n  build: test -f built\n  fitness:\n    fit: test -f built\n',
  });
  expect(await failing(folder, 'coding', { item: 'FEAT-1-1' })).toHaveLength(4);

  await (await at(folder)).claim('FEAT-1-1');
  writeFiles(folder, { built: '', [SPEC]: '# Photo\n\n## Divergences\n\nNone\n' });
  expect(await failing(folder, 'coding')).toEqual([]);
});

test('each criterion is covered by a test or deferred', async () => {
  const folder = temporaryFolder({
    ...FEATURE,
    [SPEC]:
      '# Photo\n\n- [ ] SC-1: It is kept\n- [ ] It is shrunk\n- [x] It is turned\n- [ ] It is read (deferred: needs a model)\n',
    'formicary.yaml': 'pulse:\n  test: "true"\n',
    'tests/photo.py': '# FEAT-1-1 SC-1\ndef test_it_is_shrunk(): pass',
  });

  const { conditions } = await (await at(folder)).gate('testing', { item: 'FEAT-1-1' });
  expect(conditions.flatMap(({ problems }) => problems)).toMatchObject([{ file: SPEC, line: 5 }]);
});

test.each([
  ['| Finding | Severity | Status | Reason |\n|-|-|-|-|\n| Leak | High | Open | |', false],
  ['| Finding | Severity | Status | Reason |\n|-|-|-|-|\n| Leak | High | Open | Only on the VPN |', true],
  ['| Finding | Severity | Status |\n|-|-|-|\n| Leak | **Critical** | Fixed |\n| Typo | Low | Open |', true],
  ['| Severity | Count | Open |\n|-|-|-|\n| High | 0 | 0 |', true],
  ['## Leak\n\n- **Severity:** Critical\n- **Status:** Accepted', false],
  ['## High\n\n### Leak\n\nStatus: Accepted: only on the VPN', true],
])('the audit %j passes: %s', async (text, ok) => {
  const pulse = await at(temporaryFolder({ [AUDIT]: `# Audit\n\n${text}\n` }));
  expect((await pulse.gate('security')).ok).toBe(ok);
});

test('a failing gate logs nothing, and a skip is logged with its reason and the phases left out', async () => {
  const folder = temporaryFolder(FEATURE);
  const pulse = await at(folder);
  expect((await pulse.handoff('coding', { item: 'FEAT-1-1' })).kind).toBe('stopped');

  await pulse.handoff('coding', { item: 'FEAT-1-1', skip: 'A typo' });
  expect(read(folder, HANDOFFS).match(/^- (Gate|Skipped).*/gm)).toEqual([
    '- Gate: skipped: A typo',
    '- Skipped phases: analysis, requirements, architecture',
  ]);
});

test('the check finds a cycle and a file without a row', async () => {
  const folder = temporaryFolder({
    ...backlogOf('BL-1 | A | Ready | | BL-2', 'BL-2 | B | Ready | | BL-01'),
    [SPEC]: '# Photo',
  });
  expect(await rulesBroken(folder)).toEqual(
    expect.arrayContaining(['dependency-cycle BL-1', 'missing-row FEAT-1-1']),
  );
});

test('the handoff log may grow and change its line ends, and may not be rewritten', async () => {
  const folder = await repository();
  commit(folder, 'Log', { [HANDOFFS]: `${read(folder, HANDOFFS)}\n## One\n\n- By: ana` });
  edit(folder, HANDOFFS, (text) => `\uFEFF${text}\n\n## Two\n`.replaceAll('\n', '\r\n'));
  expect(await rulesBroken(folder)).toEqual([]);

  edit(folder, HANDOFFS, (text) => text.replace('ana', 'ben'));
  expect(await rulesBroken(folder)).toEqual(['rewritten-log']);
  commit(folder, 'Rewrite');
  expect(await rulesBroken(folder)).toEqual([expect.stringMatching(/^rewritten-log \w+/)]);
});

test('a commit of a work branch fails the check unless it names an item', async () => {
  const folder = await repository();
  await (await at(folder)).create({ type: 'bug', title: 'Comma' });
  git(folder, 'switch', '-qc', 'work');
  commit(folder, 'Mend BUG-001', { 'a.js': '' });
  commit(folder, 'Tidy BUG-002', { 'b.js': '' });

  expect((await (await at(folder)).check()).findings).toMatchObject([
    { severity: 'error', message: expect.stringContaining('Tidy') },
  ]);
});

test('a fitness function that fails or hangs fails the check, with its output', async () => {
  const settings = 'pulse:\n  fitness:\n    layers: echo ui imports db; exit 3\n';
  const folder = temporaryFolder({ ...backlogOf(), 'formicary.yaml': settings });
  expect((await (await at(folder)).check({ saveBaseline: true })).findings[0].message).toMatch(
    /exit code 3.\nui imports db/,
  );

  writeFiles(folder, { 'formicary.yaml': 'pulse:\n  commandSeconds: 0.1\n  fitness:\n    slow: sleep 60\n' });
  expect(await (await at(folder)).fitness()).toMatchObject([
    { ok: false, failure: expect.stringContaining('did not end') },
  ]);
});

test('a baseline excuses what was there, wherever it moves, and nothing new', async () => {
  const folder = sample('freeform');
  expect(await (await at(folder)).check({ saveBaseline: true })).toMatchObject({ ok: true, baselined: 6 });

  edit(folder, BACKLOG, (text) => `See ADR-050.\n\n${text}`);
  expect(await rulesBroken(folder)).toEqual(['broken-reference ADR-050']);
});

const SPECS = Object.fromEntries(
  ['BL-1', 'BL-2'].map((id) => [
    `_devprocess/requirements/${id}-a.md`,
    '# A\n\n## Criteria\n\n- It rounds\n',
  ]),
);
const ITEMS = { ...backlogOf('BL-1 | One | Ready', 'BL-2 | Two | Ready', 'BL-3 | Bare | Ready'), ...SPECS };
const problemsOf = ({ conditions }) => conditions.flatMap(({ problems }) => problems);

test.each([
  ['work: { test: "echo ran {item}; exit 1" }\ncheck: ["true"]', 'ran BL-1'],
  ['check: [sh, -c, "seq 100; exit 1"]', '1\n2\n3'],
  ['check: { default: [sh, -c, "echo usual; exit 1"] }', 'usual'],
])('the testing gate runs the test command of %j, and keeps all of its output', async (settings, output) => {
  const folder = temporaryFolder({ ...ITEMS, 'formicary.yaml': settings });

  const [failure] = problemsOf(await (await at(folder)).gate('testing', { item: 'BL-1' }));

  expect(failure.output.startsWith(output)).toBe(true);
});

test('an item with no criteria does not pass as covered', async () => {
  const folder = temporaryFolder({ ...ITEMS, 'formicary.yaml': 'check: ["true"]' });

  expect(problemsOf(await (await at(folder)).gate('testing', { item: 'BL-3' }))).toMatchObject([
    { message: expect.stringContaining('BL-3 has no acceptance criteria') },
  ]);
});

test('a signature covers one item and one commit, and nothing beside that commit', async () => {
  const settings = 'pulse: { test: "true", sign: [testing] }';
  const folder = await repository({ ...ITEMS, 'formicary.yaml': settings, 'test/a.js': 'it rounds' });
  const pulse = await at(folder);
  const signedBy = async (item) => (await pulse.gate('testing', { item })).signedBy;

  expect(await pulse.sign('testing', { item: 'BL-1' })).toMatchObject({
    ok: true,
    commit: git(folder, 'rev-parse', 'HEAD'),
  });
  expect([await signedBy('BL-1'), await signedBy('BL-2'), await signedBy()]).toEqual([['ana'], [], []]);
  expect((await pulse.digest()).signatures).toEqual([{ phase: 'testing', item: 'BL-1', by: 'ana' }]);

  writeFiles(folder, { 'stray.js': '' });
  expect(await signedBy('BL-1')).toEqual([]);
  expect((await pulse.sign('testing', { item: 'BL-1' })).ok).toBe(false);
});

test('the gate of an item in review judges its branch, after the set-up, and leaves the checkout alone', async () => {
  const sandbox = canConfine ? '' : ', sandbox: off';
  const settings = `work: { setup: "touch ready", test: "test -f ready && test -f built.js"${sandbox} }`;
  const folder = await repository({ ...ITEMS, 'formicary.yaml': settings });
  const pulse = await at(folder);
  git(folder, 'switch', '-qc', 'rounding');
  commit(folder, 'Round', { 'built.js': '', 'test/a.js': 'it rounds' });
  await pulse.done('BL-1');
  git(folder, 'switch', '-q', 'main');

  expect(await pulse.gate('testing', { item: 'BL-1', prepareCopy })).toMatchObject({
    ok: true,
    branch: 'rounding',
    commit: git(folder, 'rev-parse', 'rounding'),
  });
  expect(git(folder, 'status', '--porcelain')).toBe('');
  await expect(pulse.gate('testing', { item: 'BL-1' })).rejects.toMatchObject({ code: 'other_branch' });
});
