import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DatabaseSync } from '@photostructure/sqlite';
import { Machine, PRICES } from './machine.js';

const AGENT = fileURLToPath(new URL('agent.sh', import.meta.url));
const ITEMS_A_MACHINE = 8;

/** A new project with its remote, and one machine for each of `runs`. With `stores`, they are a cluster. */
export async function newTeam(folder, runs, stores) {
  const ids = Array.from({ length: ITEMS_A_MACHINE * runs.length }, (_, index) => `BL-${101 + index}`);
  const url = await stores?.postgres.createDatabase();
  const [origin, first] = [join(folder, 'origin'), join(folder, 'first')];

  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: join(folder, 'gitconfig'), DATABASE_URL: url };
  const git = (...args) => execFileSync('git', args, { env, encoding: 'utf8', stdio: 'pipe' }).trim();

  write(folder, { gitconfig: '[user]\nname = Soak\nemail = soak@example.com\n', 'logs/.keep': '' });
  write(first, filesOf(ids, settingsOf(folder, stores)));
  git('init', '-qb', 'main', first);
  git('-C', first, 'add', '.');
  git('-C', first, 'commit', '-qm', 'Start');
  git('clone', '-q', '--bare', first, origin);

  const team = {
    ...{ folder, origin, ids, env, git, stores },
    /** The replies that a server has acknowledged. */
    wishes: [],

    onMain: (...args) => git('--git-dir', origin, ...args),
    landed: () => team.onMain('diff', '--name-only', start, 'main').split('\n').filter(Boolean).length,

    /** Each item's log, straight from the store. */
    async logs() {
      const rows = stores
        ? await stores.postgres.query('SELECT item, json FROM formicary.work_events ORDER BY position', url)
        : rowsIn(join(team.machines[0].clone, '.formicary/work.db'));
      const logOf = (id) => rows.filter(({ item }) => item === id).map(({ json }) => JSON.parse(json));
      return new Map(ids.map((id) => [id, logOf(id)]));
    },
  };

  const start = team.onMain('rev-parse', 'main');
  team.machines = runs.map((each, index) => new Machine(team, `${each}-${index + 1}`, each));
  for (const machine of team.machines) await machine.setUp();
  return team;
}

function settingsOf(folder, stores) {
  return {
    agents: [
      { id: 'ant', skills: ['coding'], costUsd: PRICES.lead, command: { run: ['sh', AGENT, 'lead'] } },
      { id: 'bee', costUsd: PRICES.review, command: { run: ['false'], review: ['sh', AGENT, 'review'] } },
    ],
    work: {
      test: 'sh test/{item}.sh',
      autoMerge: true,
      sandbox: { writable: [join(folder, 'logs')], env: ['SOAK_LOG', 'SOAK_CAP'] },
    },
    server: { limits: { requestsPerMinute: 100_000 } },
    cluster: stores && {
      etcd: { endpoints: stores.etcd.endpoints },
      postgres: { urlEnv: 'DATABASE_URL' },
      signingKey: join(folder, 'signing.key'),
      takeOverSeconds: 5,
    },
  };
}

function filesOf(ids, settings) {
  const rows = ids.map((id) => `| ${id} | Finish ${id} | Ready | P2 | done/${id} |\n`).join('');

  return {
    'formicary.yaml': JSON.stringify(settings),
    '_devprocess/context/10_backlog.md': `| ID | Title | Status | Priority | Files |\n|---|---|---|---|---|\n${rows}`,
    ...Object.fromEntries(ids.map((id) => [`done/${id}`, ''])),
    ...Object.fromEntries(ids.map((id) => [`test/${id}.sh`, `grep -q finished done/${id}\n`])),
  };
}

function write(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

function rowsIn(file) {
  const database = new DatabaseSync(file, { readOnly: true, timeout: 10_000 });
  try {
    return database.prepare('SELECT item, json FROM events ORDER BY position').all();
  } finally {
    database.close();
  }
}
