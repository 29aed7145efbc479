// The prediction figures of bench/study.md, by way of `formicary trails eval`.
//
//   node bench/study/replay.js <folder of workloads> [rivals] [orders] [scale] [drift]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** With as few tasks as this, their order moves a figure by several points. */
const FEW_TASKS = 'tau-airline';
const SEEDS = ['1', '2', '3', '4', '5'];
/** It has under five tasks for each capability, so its ranking leans most on descriptions. */
const LEAST_EXPERIENCE = 'marketing-skills';

const bin = fileURLToPath(new URL('../../dist/bin.js', import.meta.url));
const [data, ...wanted] = process.argv.slice(2);
const names = readdirSync(data);
const catalogueOf = (name) => JSON.parse(readFileSync(join(data, name, 'catalogue.json'), 'utf8'));

// Away from any project, so that the settings are the defaults.
const cwd = mkdtempSync(join(tmpdir(), 'formicary-study-'));

function ranged(figure) {
  if (!figure || figure.value === null) return '';
  return `${figure.value.toFixed(1)} (${figure.low?.toFixed(1)} to ${figure.high?.toFixed(1)})`;
}

function study(title, ...words) {
  const json = execFileSync(process.execPath, [bin, 'trails', 'eval', '--json', ...words], { cwd });
  const { workload, arms } = JSON.parse(json);
  const { hintCoverage, hintPrecision } = arms[0].figures;

  console.log(
    `\n${title}: ${workload.capabilities} capabilities, ${workload.tasks} tasks, ${workload.groups} groups`,
  );
  console.log(`  hints: coverage ${ranged(hintCoverage)}, precision ${ranged(hintPrecision)}`);
  for (const { name, figures, change } of arms) {
    console.log(`  ${name.padEnd(20)}top-1 ${ranged(figures.top1)}  ${ranged(change?.figures.top1)}`);
  }
}

const parts = {
  rivals() {
    for (const name of names) study(name, resolve(data, name));
  },

  orders() {
    for (const seed of SEEDS) study(`${FEW_TASKS}, seed ${seed}`, resolve(data, FEW_TASKS), '--seed', seed);
  },

  /** The same tasks, with every other workload's capabilities added as distraction. */
  scale() {
    const all = [...names, LEAST_EXPERIENCE].flatMap(catalogueOf);
    const padded = new Map(all.map((capability) => [capability.id, capability]));

    writeFileSync(join(cwd, 'catalogue.json'), JSON.stringify([...padded.values()]));
    symlinkSync(resolve(data, LEAST_EXPERIENCE, 'runs.jsonl'), join(cwd, 'runs.jsonl'));
    study(`${LEAST_EXPERIENCE}, padded`, cwd);
  },

  drift() {
    study('synthetic, with drift', '--synthetic', '200', '--drift', '--ablate', 'decay', 'change');
  },
};

try {
  for (const part of wanted.length ? wanted : Object.keys(parts)) parts[part]();
} finally {
  rmSync(cwd, { recursive: true });
}
