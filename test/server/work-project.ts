import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execaSync } from 'execa';
import { temporaryFolder } from '../support/folders.js';

const LEADER = fileURLToPath(new URL('fixtures/leader.js', import.meta.url));

/** A repository whose backlog has `titles` as BL-001 and so on, with two scripted leaders at 10 and 20 cents an attempt. */
export function workProject(titles, settings = {}) {
  const go = join(temporaryFolder(), 'go');
  const leader = (id, costUsd) => ({
    id,
    costUsd,
    skills: ['coding'],
    command: [process.execPath, LEADER, go],
  });
  const rows = titles.map(
    (title, index) => `| BL-${String(index + 1).padStart(3, '0')} | ${title} | Ready | P${index + 1} |`,
  );

  const folder = temporaryFolder({
    '_devprocess/context/10_backlog.md': [
      '# Backlog',
      '',
      '| ID | Title | Status | Priority |',
      '|---|---|---|---|',
      ...rows,
      '',
    ].join('\n'),
    'formicary.yaml': JSON.stringify({
      agents: [leader('ada', 0.1), leader('bob', 0.2)],
      policy: { quorum: { default: 'none' } },
      work: { test: 'test ! -e broken', sandbox: 'off' },
      ...settings,
    }),
  });

  const git = (...args) =>
    execaSync('git', args, { cwd: folder, env: { GIT_CONFIG_GLOBAL: '/dev/null' } }).stdout;
  git('init', '-qb', 'main');
  git('config', 'user.name', 'Tester');
  git('config', 'user.email', 'tester@example.com');
  git('add', '-A');
  git('commit', '-qm', 'Start');

  return { folder, git, letSlowOnesFinish: () => writeFileSync(go, '') };
}
