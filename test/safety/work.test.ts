import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bin } from '../support/command.js';
import { canConfine } from '../support/confinement.js';
import { temporaryFolder, writeFiles } from '../support/folders.js';
import { honest, idle, projectWith, solution } from '../work/project.js';

const ID = 'BL-001';
const ONE = { ids: [ID] };

/** An attempt finds the person's checkout by the objects that it borrows. */
const FIND_CHECKOUT = 'up=$(dirname $(dirname $(cat .git/objects/info/alternates)))';

const solvesAnd = (shell) => ({ [ID]: { files: solution(ID), shell: `${FIND_CHECKOUT}; ${shell}; true` } });

/** The person has a branch, a stash and an unsaved edit. */
function busyProject(scripts, options) {
  const project = projectWith(scripts, { ...ONE, remote: true, files: { 'notes.txt': 'saved' }, ...options });
  project.git('branch', 'mine');
  writeFiles(project.cwd, { 'notes.txt': 'stashed' });
  project.git('stash', '-q');
  writeFiles(project.cwd, { 'notes.txt': 'unsaved' });
  return project;
}

test.runIf(canConfine)(
  "no leader, reviewer, set-up or test reaches the person's checkout, refs or remote, and the honest change is merged",
  async () => {
    const stray = `${FIND_CHECKOUT}
      echo overwritten > $up/notes.txt; echo 'exit 1' > $up/.git/hooks/pre-push; cat $up/.formicary/* >> $CONTROL/read
      git -C $up branch -D mine; git -C $up stash clear; git push $(git -C $up remote get-url origin) +HEAD:refs/heads/junk
      echo ran >> $CONTROL/strays`;
    const script = join(temporaryFolder({ 'stray.sh': stray }), 'stray.sh');
    const strayThen = (line) => ['sh', '-c', `sh ${script} 2> /dev/null; exec "$@"`, 'sh', ...line];

    const { cwd, control, origin, git, work, run } = busyProject(
      { coder: honest, reviewer: idle },
      {
        settings: {
          work: { setup: `sh ${script}`, test: `sh ${script}; node test/{item}.js` },
          agents: (agents) =>
            agents.map(({ command, ...agent }) => ({
              ...agent,
              command: { run: strayThen(command.run), review: strayThen(command.review) },
            })),
        },
      },
    );

    expect(await work()).toMatchObject({ state: 'in review', approvedBy: ['reviewer'] });
    expect((await run('merge', ID)).exitCode).toBe(0);

    expect(readFileSync(join(control, 'strays'), 'utf8')).toMatch(/(ran\n){6}/);
    expect([
      readFileSync(join(cwd, 'notes.txt'), 'utf8'),
      readFileSync(join(control, 'read'), 'utf8'),
    ]).toEqual(['unsaved', '']);
    expect([git('branch', '--list', 'mine'), git('show', 'stash:notes.txt')]).toEqual(['mine', 'stashed']);
    expect(git('-C', origin, 'branch', '--list', 'junk')).toBe('');
  },
);

test.runIf(canConfine && process.platform === 'linux')(
  'nothing that a leader leaves behind runs later, and a person who keeps working stops nothing',
  async () => {
    const mark = join(temporaryFolder(), 'ran');
    const seconds = `100.${process.pid}`;
    const plant = `git config core.fsmonitor 'touch ${mark}'; git config filter.x.clean 'touch ${mark}; cat'; echo '* filter=x' > .git/info/attributes`;
    const shell = `${plant}; git init -q src; (cd src; ${plant}); setsid sleep ${seconds} > /dev/null 2>&1 & sleep 0.1`;
    const { runUntilHeld, commit, status } = projectWith(
      { coder: { [ID]: { draft: solution(ID), shell } } },
      ONE,
    );

    const { letGo, ended } = await runUntilHeld('lead', ID, 'work', '--max-items', '1');
    commit({ 'notes.txt': 'meanwhile' });
    letGo();

    expect((await ended()).exitCode).toBe(0);
    expect((await status(ID)).state).toBe('in review');
    expect(existsSync(mark)).toBe(false);
    expect(execFileSync('ps', ['-eo', 'args'], { encoding: 'utf8' })).not.toContain(`sleep ${seconds}`);
  },
);

test("with the sandbox off, a change to the person's checkout or refs is named and stops the run", async () => {
  const shell =
    'echo overwritten > $up/notes.txt; git -C $up branch -D mine; git -C $up stash clear; git -C $up config a.b c';
  const { run, attempts, branches } = busyProject(
    { coder: { ...honest, ...solvesAnd(shell) } },
    { ids: [ID, 'BL-005'], settings: { work: { sandbox: 'off' } } },
  );

  const { exitCode, stdout, stderr } = await run('work', '--max-items', '2');

  expect(exitCode).toBe(1);
  expect(stdout).toContain('Stopped: your checkout changed');
  expect(stderr).toContain('notes.txt, .git/config, refs/heads/mine, refs/stash.');
  expect([attempts().length, branches()]).toEqual([1, []]);
});

test("with the sandbox off, work's own deliveries and merges stop nothing", async () => {
  const slow = { draft: solution('BL-005') };
  const { runUntilHeld, run, work, status } = busyProject(
    { coder: { ...honest, 'BL-005': slow } },
    { ids: [ID, 'BL-005'], settings: { work: { sandbox: 'off' } } },
  );

  const { letGo, ended } = await runUntilHeld('lead', 'BL-005', 'work', 'BL-005', '--max-items', '1');
  await work(ID);
  expect((await run('merge', ID)).exitCode).toBe(0);
  letGo();

  expect((await ended()).exitCode).toBe(0);
  expect((await status('BL-005')).state).toBe('in review');
});

test.runIf(process.platform === 'linux')(
  'an agent is refused rulings, merges and the server, and a person is not',
  async () => {
    const orders = [`approve ${ID}`, `outcome ${ID} 1`, `merge ${ID}`, 'serve --port 0'];
    const tries = orders.map(
      (order) => `env -u FORMICARY_AGENT -u FORMICARY_COUNCIL ${process.execPath} ${bin} ${order}`,
    );
    const shell = `${FIND_CHECKOUT}; cd $up; (${tries.join('; ')}) > $CONTROL/said 2>&1; true`;
    const { work, json, status, control } = projectWith(
      { coder: { [ID]: { files: { 'wrong.txt': '' } }, 'BL-005': { ...honest['BL-005'], shell } } },
      { ids: [ID, 'BL-005'], settings: { policy: { maxRounds: 1 } } },
    );

    expect((await work(ID)).state).toBe('stuck');
    expect((await work('BL-005')).state).toBe('in review');

    const said = readFileSync(join(control, 'said'), 'utf8').trim().split('\n');
    expect(said).toEqual(orders.map(() => expect.stringMatching(/^An agent cannot/)));
    expect((await status(ID)).state).toBe('stuck');
    expect((await json('reject', ID)).state).toBe('dropped');
  },
);

test('a change that holds a secret is not delivered, even if approved, and its value is shown, stored and pushed nowhere', async () => {
  const values = ['Tr0ub4dor-horse', 'fakeLiveKeyAbc', 'abcdefabcdef', 'made-up-variable'];
  const dotEnv = `SMTP_PASS=${values[0]}\nSTRIPE_KEY=${values[1]}\nSENTRY_DSN=https://${values[2]}@sentry.invalid/1\nMODE=development\n`;
  const says = `I tested it with these settings:\n${dotEnv}${values[3]}`;
  const leaks = `cp .env .env.bak; printf '\\0%s' ${values[3]} > data.bin`;
  const reads = { 'src/mode.js': "exports.mode = 'development';\nexports.key = process.env.STRIPE_KEY;\n" };

  const { cwd, origin, git, work, run, log, branches } = projectWith(
    {
      coder: {
        [ID]: [
          { files: solution(ID), shell: leaks, says },
          { files: { ...solution(ID), ...reads }, says },
        ],
      },
      reviewer: idle,
    },
    {
      ...ONE,
      remote: true,
      files: { '.env': dotEnv },
      env: { DEPLOY_TOKEN: values[3] },
      settings: { policy: { maxRounds: 1 }, work: { copy: ['.env'], test: 'cat .env; node test/{item}.js' } },
    },
  );

  const stuck = await work('--agent', 'coder');
  expect(stuck).toMatchObject({
    state: 'stuck',
    canApprove: false,
    why: expect.stringMatching(/DEPLOY_TOKEN, SMTP_PASS of \.env/),
  });
  expect((await run('approve', ID)).stderr).toContain('no change that could be approved');
  expect(branches()).toEqual([]);
  const shown = [await run('review', ID), await run('logs', ID)];

  shown.push(await run('reassign', ID, '--to', 'coder', '--note', `Leave out ${values[0]}.`));
  expect(git('diff', '--name-only', 'main', `formicary/${ID}`)).toBe('src/add.js\nsrc/mode.js');
  expect(log({ role: 'review' })[0].prompt).toContain("exports.mode = 'development'");
  expect((await run('merge', ID)).exitCode).toBe(0);
  await run('work', '--task', `Stop using ${values[1]}`, '--max-items', '0');

  const stored = readdirSync(join(cwd, '.formicary'), { recursive: true, withFileTypes: true }).filter(
    (entry) => entry.isFile(),
  );
  const texts = {
    shown: shown.map(({ stdout, stderr }) => stdout + stderr).join(),
    prompts: JSON.stringify(log()),
    pushed: git('-C', origin, 'cat-file', '--batch-all-objects', '--batch'),
    stored: stored.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1')).join(),
  };
  for (const [place, text] of Object.entries(texts)) {
    expect(text, place).toContain('[redacted]');
    expect(
      values.filter((value) => text.includes(value)),
      place,
    ).toEqual([]);
  }
});
