import { RISKS } from '../licences.js';

const SOURCES = {
  'package-lock.json': 'from package-lock.json',
  node_modules: 'from node_modules, which does not say what is for development only',
  'package.json': 'from package.json alone: run npm install to audit what they depend on',
};

/** Writes the report from the committed inventory and licence findings. */
export function reporter() {
  return {
    skills: ['summary'],

    execute({ task, inputs: { inventory, licences } }) {
      const { packages, direct, source } = inventory;
      const report = [
        `# ${task.description}`,
        `Packages: ${packages.length} (${direct} direct), ${SOURCES[source]}.`,
        totals(licences),
        ...RISKS.slice(1)
          .toReversed()
          .map((risk) => section(risk, licences)),
        'Licences are sorted by rule. This is not legal advice.',
      ];
      return { output: report.filter(Boolean).join('\n\n'), costUsd: 0 };
    },
  };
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
