// The replay figures of bench/study.md, by way of `formicary trails eval`.
//
//   node bench/study/replay.js <folder of workloads> [baselines] [scale] [simulation] [decay] [ablations]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const AXES = 'combine context exponents change floor half-life evaluator narrowing policy alpha beta';

const bin = fileURLToPath(new URL('../../dist/bin.js', import.meta.url));
const [data, ...wanted] = process.argv.slice(2);
const workloads = readdirSync(data).map((name) => ({ name, folder: resolve(data, name) }));
const catalogueOf = ({ folder }) => JSON.parse(readFileSync(join(folder, 'catalogue.json'), 'utf8'));

// Away from any project, so that the settings are the defaults.
const cwd = mkdtempSync(join(tmpdir(), 'formicary-study-'));

function ranged(figure) {
  if (!figure || figure.value === null) return '';
  return `${figure.value.toFixed(1)} (${figure.low?.toFixed(1)} to ${figure.high?.toFixed(1)})`;
}

function study(title, ...words) {
  const report = JSON.parse(
    execFileSync(process.execPath, [bin, 'trails', 'eval', '--json', ...words], { cwd }),
  );
  const { sha256, capabilities, tasks, groups } = report.workload;
  console.log(
    `\n${title}: ${capabilities} capabilities, ${tasks} tasks, ${groups} groups, ${sha256.slice(0, 12)}`,
  );

  for (const { name, figures, change } of report.arms) {
    const measures = name.startsWith('narrowing') ? ['listCost', 'routeOffered'] : ['top1'];
    const cells = measures.map(
      (each) => `${each} ${ranged(figures[each])}  ${ranged(change?.figures[each])}`,
    );
    console.log(`  ${name.padEnd(30)}${cells.join('  ')}`);
  }
}

const parts = {
  baselines() {
    for (const { name, folder } of workloads) study(name, folder);
  },

  /** The same real tasks, with every other workload's capabilities added as distraction. */
  scale() {
    const everything = new Map(
      workloads.flatMap(catalogueOf).map((capability) => [capability.id, capability]),
    );

    for (const workload of workloads) {
      const padded = new Map([...everything, ...catalogueOf(workload).map((each) => [each.id, each])]);
      writeFileSync(join(cwd, 'catalogue.json'), JSON.stringify([...padded.values()]));
      rmSync(join(cwd, 'runs.jsonl'), { force: true });
      symlinkSync(join(workload.folder, 'runs.jsonl'), join(cwd, 'runs.jsonl'));
      study(`${workload.name}, padded`, cwd);
    }
  },

  simulation() {
    for (const size of ['200', '2000']) study('synthetic', '--synthetic', size);
    study('synthetic, with drift', '--synthetic', '200', '--drift', '--ablate', 'decay', 'change');
  },

  decay() {
    for (const { name, folder } of workloads) study(name, folder, '--ablate', 'decay');
  },

  ablations() {
    for (const { name, folder } of workloads)
      study(name, folder, '--tasks', '200', '--ablate', ...AXES.split(' '));
  },
};

try {
  for (const part of wanted.length ? wanted : Object.keys(parts)) parts[part]();
} finally {
  rmSync(cwd, { recursive: true });
}
