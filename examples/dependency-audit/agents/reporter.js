import { RISKS } from '../licences.js';
import { planFor } from '../plans.js';

const SOURCES = {
  'package-lock.json': 'from package-lock.json',
  node_modules: 'from node_modules, which does not say what is for development only',
  'package.json': 'from package.json alone: run npm install to audit what they depend on',
};

/** Plans the work, and writes the report or the notices from the committed inventory and licence findings. */
export function reporter() {
  return {
    skills: ['summary', 'publication'],

    plan: ({ task }) => ({ subtasks: planFor(task.description) }),

    execute({ task, subtask, inputs }) {
      const output = subtask.capability === 'publication' ? notices(inputs) : report(task, inputs);
      return { output, costUsd: 0 };
    },
  };
}

function report(task, { inventory, licences }) {
  const { packages, direct, source } = inventory;
  const parts = [
    `# ${task.description}`,
    `Packages: ${packages.length} (${direct} direct), ${SOURCES[source]}.`,
    totals(licences),
    ...RISKS.slice(1)
      .toReversed()
      .map((risk) => section(risk, licences)),
    'Licences are sorted by rule. This is not legal advice.',
  ];
  return parts.filter(Boolean).join('\n\n');
}

function notices({ licences }) {
  const shipped = licences.filter(({ dev }) => !dev).map(({ id, licence }) => `- ${id}: ${licence}`);
  return ['# Third-party packages', '', ...shipped].join('\n');
}

function totals(findings) {
  const row = (risk, shipped, dev) => `| ${risk.padEnd(15)} | ${shipped.padStart(7)} | ${dev.padStart(11)} |`;
  const count = (risk, dev) =>
    String(findings.filter((each) => each.risk === risk && each.dev === dev).length);

  return [
    row('Licence', 'Shipped', 'Development'),
    row('-'.repeat(15), '------:', '----------:'),
    ...RISKS.map((risk) => row(risk, count(risk, false), count(risk, true))),
  ].join('\n');
}

function section(risk, findings) {
  const lines = findings
    .filter((finding) => finding.risk === risk)
    .map(({ id, licence, source, dev }) => `- ${id}: ${licence} (${source}${dev ? '; development' : ''})`);

  return lines.length > 0 && [`## To look at: ${risk}`, '', ...lines].join('\n');
}
