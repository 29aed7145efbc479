// Injects faults into real `work` processes, servers and a cluster, with scripted agents. bench/soak.md has the method.
//   npm run soak -- [faults] [seed] [minutes at most]
import { hash } from 'node:crypto';
import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startEtcd } from '../deploy/local/etcd.js';
import { startPostgres } from '../deploy/local/postgres.js';
import { requirePrograms } from '../deploy/local/programs.js';
import { runEpisode } from './soak/episode.js';
import { FAULTS } from './soak/faults.js';
import { newTeam } from './soak/team.js';

const [wanted = 1000, seed = 1, minutes = 120] = process.argv.slice(2).map(Number);
const deadline = Date.now() + minutes * 60_000;

/** They run side by side, one project after another. */
const LANES = { work: ['work'], serve: ['serve'], cluster: ['work', 'work', 'serve'] };
const BREACHES = ['lost', 'merged twice', 'paid twice', 'past the cap'];

requirePrograms();
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));

const folder = mkdtempSync(join(tmpdir(), 'formicary-soak-'));
chmodSync(folder, 0o711);
const [etcd, postgres] = await Promise.all([startEtcd(folder), startPostgres(folder)]);
console.error(`Logs are in ${folder}`);

const faults = [];
const counts = {};
const breaches = [];
let underWay = 0;

const tally = {
  get wantsFaults() {
    return faults.length < wanted && Date.now() < deadline;
  },
  add(name, count = 1) {
    counts[name] = (counts[name] ?? 0) + count;
  },
  reserve: () => faults.length + underWay < wanted && ++underWay,
  settle(fault) {
    underWay -= 1;
    if (fault) faults.push(fault);
  },
};

await Promise.all(Object.entries(LANES).map(([name, runs]) => runLane(name, runs)));
await Promise.all([etcd.stop(), postgres.stop()]);

console.log(report());
if (breaches.length === 0) rmSync(folder, { recursive: true });
process.exitCode = breaches.length === 0 && faults.length >= wanted ? 0 : 1;

async function runLane(lane, runs) {
  for (let number = 1; tally.wantsFaults; number++) {
    const name = `${lane}-${number}`;
    mkdirSync(join(folder, name));

    const team = await newTeam(join(folder, name), runs, lane === 'cluster' ? { etcd, postgres } : undefined);
    const verdict = await runEpisode(team, tally, (machine) => randomFrom(`${seed} ${name} ${machine}`));

    writeFileSync(join(team.folder, 'items.json'), JSON.stringify([...(await team.logs())]));
    for (const machine of team.machines) machine.tearDown();

    for (const [what, count] of Object.entries(verdict.counts)) tally.add(what, count);
    breaches.push(...verdict.breaches);
    writeFileSync(join(folder, 'report.md'), report());

    const found = verdict.breaches.map((breach) => `\n  ${breach.join(': ')}`).join('');
    console.error(`${name} is done, with ${faults.length} faults so far.${found}`);
  }
}

function randomFrom(name) {
  let drawn = 0;
  return () => hash('sha256', `${name} ${drawn++}`, 'buffer').readUInt32BE() / 2 ** 32;
}

function report() {
  const row = (...cells) => `| ${cells.join(' | ')} |`;
  const countsOf = (some) => [
    ...Object.keys(LANES).map((lane) => some.filter(({ target }) => target === lane).length),
    some.length,
  ];

  return [
    row('Fault', ...Object.keys(LANES), 'All'),
    row(...Array(5).fill('---')),
    ...FAULTS.map(({ kind }) => row(kind, ...countsOf(faults.filter((fault) => fault.kind === kind)))),
    row('All', ...countsOf(faults)),
    '',
    ...Object.entries(counts).map(([name, count]) => `${name}: ${count}`),
    ...BREACHES.map((kind) => `${kind}: ${breaches.filter(([each]) => each === kind).length}`),
    `minutes: ${Math.round(process.uptime() / 60)}`,
  ].join('\n');
}
