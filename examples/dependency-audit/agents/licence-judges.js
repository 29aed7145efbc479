import { overrules, readLabel, readText } from '../licences.js';
import { declaredPackages, idOf, lockedPackages, sample } from '../packages.js';

const TRIAL_SIZE = 40;

/** Trusts the label in each package.json: one read a package. */
export function labelReader(files) {
  return licenceJudge(files, { method: 'Reading labels', reads: 1, judge: readLabel });
}

/** Also opens each licence file: three reads a package, but it sees a missing or flattering label. */
export function textReader(files) {
  async function judge(read, each) {
    const text = await readText(read, each);
    const label = await readLabel(read, each);
    return overrules(text, label) ? text : label;
  }

  return licenceJudge(files, { method: 'Reading licence files too', reads: 3, judge });
}

/** Bids and argues from a trial of its method on the project's direct dependencies. */
function licenceJudge(files, { method, reads, judge }) {
  async function judgeAll(read, packages) {
    const findings = [];
    for (const each of packages)
      findings.push({ id: idOf(each), dev: each.dev, ...(await judge(read, each)) });
    return findings;
  }

  async function trial(signal) {
    const read = files.reader(signal);
    const locked = await lockedPackages(read);
    const direct = (await declaredPackages(read)).map(
      (each) => locked.find(({ path }) => path === each.path) ?? each,
    );

    const findings = await judgeAll(read, sample(direct, TRIAL_SIZE));
    const settled = findings.filter(({ risk }) => risk !== 'unknown').length;

    // Laplace's rule, so that a short trial proves little.
    const share = (settled + 1) / (findings.length + 2);
    return { share, text: `${method} settled ${settled} of ${findings.length} direct dependencies.` };
  }

  return {
    skills: ['licence-risk'],

    async bid({ task, signal }) {
      const { share, text } = await trial(signal);
      const subtasks = task.subtasks.filter(({ capability }) => capability === 'licence-risk');
      return { confidence: share, subtasks: subtasks.map(({ id }) => id), reasoning: text, costUsd: 0 };
    },

    async argue({ positions, signal }) {
      const { share, text } = await trial(signal);
      const attacks = positions.filter(({ confidence }) => confidence < share).map(({ agent }) => agent);
      const evidence = [
        { type: 'performance', value: share, source: 'a trial in this folder' },
        { type: 'resource', value: 1 / reads, source: `reads for each package: ${reads}` },
      ];
      return { text, attacks, evidence };
    },

    async execute({ inputs, signal }) {
      const read = files.reader(signal);
      return { output: await judgeAll(read, inputs.inventory.packages), costUsd: 0, calls: read.calls() };
    },
  };
}
