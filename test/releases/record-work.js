// Has a built release leave items in hand, in review and escalated, and packs that project for later releases to open.
// Usage: node test/releases/record-work.js <the release's dist/bin.js> <archive to write>
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const [bin, archive] = process.argv.slice(2).map((path) => resolve(path));
const home = mkdtempSync(join(tmpdir(), 'formicary-release-'));
const cwd = join(home, 'project');
const env = { PATH: process.env.PATH, HOME: home, RECORDING: home };

const rows = [1, 2, 3, 4, 5].map((number) => `| BL-00${number} | Job ${number} | Ready |\n`);
const files = {
  '_devprocess/context/10_backlog.md': `| ID | Title | Status |\n|---|---|---|\n${rows.join('')}`,
  'formicary.yaml': `agents:
  - { id: lead, skills: [coding], costUsd: 0.1, command: [sh, lead.sh] }
  - { id: judge, costUsd: 0.1, command: { run: [sh, review.sh], review: true } }
policy: { maxRounds: 1 }
work: { test: "true" }
`,
  // The agents are scripted. While it is recorded, BL-002 and BL-003 are refused, and BL-004 and BL-005 never end.
  'lead.sh': `item=$(grep -m1 -o 'BL-00.')
echo "\${RECORDING:+before the upgrade}" >> $item.txt
[ -n "$RECORDING" ] && [ $item = BL-004 ] && touch $RECORDING/leading && sleep 600
echo Done.
`,
  'review.sh': `item=$(grep -m1 -o 'BL-00.')
[ -n "$RECORDING" ] && [ $item = BL-005 ] && touch $RECORDING/reviewing && sleep 600
case "\${RECORDING:+old}$item" in oldBL-00[23]) echo '{"approved": false}';; *) echo '{"approved": true}';; esac
`,
  '../.gitconfig': '[user]\nname = fixture\nemail = fixture@example.com\n',
  // So that its claims have expired: they belong to this folder, and the archive is opened in another.
  '../clock.cjs': 'const now = Date.now; Date.now = () => now() - 30 * 86_400_000;\n',
};

for (const [path, text] of Object.entries(files)) {
  mkdirSync(dirname(join(cwd, path)), { recursive: true });
  writeFileSync(join(cwd, path), text);
}

const node = ['--require', join(home, 'clock.cjs'), bin];
const formicary = (...args) =>
  spawnSync(process.execPath, [...node, ...args], { cwd, env, encoding: 'utf8' }).stdout;
for (const args of [
  ['init', '-qb', 'main', '--template='],
  ['add', '-A'],
  ['commit', '-qm', 'Start'],
]) {
  execFileSync('git', args, { cwd, env });
}

formicary('work', '--max-items', '3');

const run = spawn(process.execPath, [...node, 'work', '--max-items', '2', '--parallel', '2'], { cwd, env });
while (!['leading', 'reviewing'].every((name) => existsSync(join(home, name)))) await sleep(100);

formicary('approve', JSON.parse(formicary('escalations', '--json'))[1].taskId);
run.kill('SIGKILL');
await once(run, 'exit');

execFileSync('tar', ['-czf', archive, '--owner=0', '--group=0', '--numeric-owner', '--exclude=logs', '.'], {
  cwd,
});
rmSync(home, { recursive: true });
