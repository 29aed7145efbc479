// Does the page stay usable with a large backlog or diff, and the server small behind a long transcript?
//   node bench/observatory.js [rounds]
import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { DatabaseSync } from '@photostructure/sqlite';
import { chromium } from 'playwright-core';
import { createClient } from '../dist/client.js';

const ROUNDS = Number(process.argv[2] ?? 7);
const ITEMS = [50, 5000];
const LINES = [200, 20_000];
const LINES_A_FILE = 200;
const TRANSCRIPT = { entries: 100_000, bytesEach: 1000 };
const MB = 1_000_000;

const bin = fileURLToPath(new URL('../dist/bin.js', import.meta.url));
const REPORT_MEMORY =
  'data:text/javascript,process.on("message",()=>{gc();gc();process.send(process.memoryUsage())})';

/** A scripted leader that writes `lines` lines of TypeScript. */
const leader = (lines) => `
  for (let file = 0; file < ${lines / LINES_A_FILE}; file++) {
    const line = (_, n) => \`export const rate\${n} = (cents: number) => Math.round(cents * \${n}) + '\${file}'.length; // per unit\\n\`;
    require('fs').writeFileSync(\`rates-\${file}.ts\`, Array.from({ length: ${LINES_A_FILE} }, line).join(''));
  }
  console.log('Added the rates.');`;

const cleanUps = [];

async function serverWith({ items = 1, lines = LINES_A_FILE }) {
  const home = mkdtempSync(join(tmpdir(), 'formicary-bench-'));
  const cwd = join(home, 'project');
  const env = { PATH: process.env.PATH, HOME: home };
  const git = (...args) => execFileSync('git', args, { cwd, env });
  cleanUps.unshift(() => rmSync(home, { recursive: true }));

  const statuses = ['Ready', 'Done', 'Done', 'Blocked', 'Ready'];
  const rows = Array.from(
    { length: items },
    (_, n) =>
      `| BL-${String(n + 1).padStart(4, '0')} | Handle case ${n + 1} of the importer | ${statuses[n % 5]} | P${n % 4} |\n`,
  );
  const settings = {
    agents: [{ id: 'ada', costUsd: 0.1, command: [process.execPath, '-e', leader(lines)] }],
    policy: { quorum: { default: 'none' } },
    work: { test: 'true', sandbox: 'off' },
    server: { logLevel: 'silent' },
  };

  mkdirSync(join(cwd, '_devprocess/context'), { recursive: true });
  writeFileSync(
    join(cwd, '_devprocess/context/10_backlog.md'),
    `# Backlog\n\n| ID | Title | Status | Priority |\n|---|---|---|---|\n${rows.join('')}`,
  );
  writeFileSync(join(cwd, 'formicary.yaml'), JSON.stringify(settings));
  git('init', '-qb', 'main');
  git('config', 'user.name', 'Bench');
  git('config', 'user.email', 'bench@example.com');
  git('add', '-A');
  git('commit', '-qm', 'Start');

  const child = fork(bin, ['serve', '--port', '0', '--json'], {
    cwd,
    env,
    execArgv: ['--expose-gc', '--import', REPORT_MEMORY],
    silent: true,
  });
  const exited = once(child, 'exit');
  cleanUps.unshift(() => child.kill('SIGKILL') && exited);

  const greeting = JSON.parse((await once(createInterface(child.stdout), 'line'))[0]);
  return { ...greeting, api: createClient(greeting), cwd, child };
}

async function withChangeOf(lines) {
  const server = await serverWith({ lines });

  await server.api.setCap({ maxUsd: 1 });
  while ((await server.api.workStatus()).items[0]?.state !== 'in review') await sleep(500);
  await server.api.stopWatcher();
  return server;
}

/** The median time from loading `place` afresh until `use` is done. The two servers take turns, so that noise hits both. */
async function compare(browser, servers, place, use) {
  const times = servers.map(() => []);
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(300_000);

  for (const { link } of servers) {
    await page.goto(link);
    await page.getByText('Live', { exact: true }).waitFor();
  }
  for (let round = 0; round <= ROUNDS; round++) {
    for (const side of round % 2 ? [0, 1] : [1, 0]) {
      await page.evaluate('sessionStorage.clear()');
      await page.goto('about:blank');

      const start = performance.now();
      await page.goto(`${servers[side].url}/#/${place}`);
      await use(page);
      if (round > 0) times[side].push(performance.now() - start);
    }
  }
  await page.close();

  const [small, large] = times.map((each) => each.sort((a, b) => a - b)[Math.floor(ROUNDS / 2)]);
  return {
    'small, ms': Math.round(small),
    'large, ms': Math.round(large),
    ratio: Number((large / small).toFixed(2)),
  };
}

async function searchTheBoard(page) {
  await page.locator('input[type=search]').fill('BL-0041');
  await page.locator('search [role=status]', { hasText: /^1 of/ }).waitFor();
}

async function commentOnALine(page) {
  await page.locator('button.numbers').first().click();
  await page.locator('.comment textarea').fill('Why?');
  await page.locator('.reply summary').waitFor();
}

async function liveMegabytes({ child }) {
  child.send('memory');
  const [{ heapUsed, external }] = await once(child, 'message');
  return Number(((heapUsed + external) / MB).toFixed(1));
}

async function readLongTranscript(server) {
  const database = new DatabaseSync(join(server.cwd, '.formicary/work.db'));
  const entry = JSON.stringify({
    at: Date.now(),
    agent: 'ada',
    kind: 'text',
    text: 'word '.repeat(TRANSCRIPT.bytesEach / 5),
  });
  const before = await liveMegabytes(server);

  database
    .prepare(
      `WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < ?) INSERT INTO transcript SELECT NULL, 'BL-0001', ? FROM c`,
    )
    .run(TRANSCRIPT.entries, entry);
  database.close();

  let [after, read, peak] = [0, 0, 0];
  for (let pages = 0; ; pages++) {
    const { entries, position } = await server.api.workTranscript({ id: 'BL-0001', after });
    if (entries.length === 0) break;

    after = position;
    read += entries.reduce((total, { text }) => total + text.length, 0);
    if (pages % 10 === 0) peak = Math.max(peak, await liveMegabytes(server));
  }
  return {
    'read, MB': Math.round(read / MB),
    'live before, MB': before,
    'most while reading': peak,
    after: await liveMegabytes(server),
  };
}

try {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM_PATH ?? '/usr/bin/chromium' });
  cleanUps.unshift(() => browser.close());

  const boards = await Promise.all(ITEMS.map((items) => serverWith({ items })));
  const changes = await Promise.all(LINES.map(withChangeOf));
  const times = {
    [`a board of ${ITEMS.join(' or ')} items`]: await compare(browser, boards, 'board', searchTheBoard),
    [`a diff of ${LINES.join(' or ')} lines`]: await compare(
      browser,
      changes,
      'board?id=BL-0001',
      commentOnALine,
    ),
  };
  const transcript = await readLongTranscript(changes[0]);

  console.table(times);
  console.table({ transcript });

  const isSmall = transcript['most while reading'] <= 1.1 * transcript['live before, MB'];
  if (!isSmall || Object.values(times).some(({ ratio }) => ratio > 3)) process.exitCode = 1;
} finally {
  for (const cleanUp of cleanUps) await cleanUp();
}
