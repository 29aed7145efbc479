import { overrules, readText } from './licences.js';
import { declaredPackages, idOf, sample } from './packages.js';

const SPOT_CHECKS = 20;

/** For each capability, the first thing wrong with a result, found by reading the folder afresh. */
const objections = {
  async inventory(read, { output }) {
    const listed = new Set(output.packages.map(({ name }) => name));
    const missing = (await declaredPackages(read)).find(({ name }) => !listed.has(name));
    return missing && `${missing.name} is in package.json but not in the inventory.`;
  },

  async 'licence-risk'(read, { inputs, output }, offset) {
    const findings = new Map(output.map((finding) => [finding.id, finding]));
    const { packages } = inputs.inventory;

    const skipped = packages.find((each) => !findings.has(idOf(each)));
    if (skipped) return `${idOf(skipped)} was not judged.`;

    const unknown = packages.filter((each) => findings.get(idOf(each)).risk === 'unknown');
    for (const each of [...unknown, ...sample(packages, SPOT_CHECKS, offset)]) {
      const finding = findings.get(idOf(each));
      const text = await readText(read, each);
      if (overrules(text, finding))
        return `${finding.id} is called ${finding.risk}, but its ${text.source} is ${text.licence}.`;
    }
  },

  async summary(_, { inputs, output }) {
    const omitted = inputs.licences.find(({ id, risk }) => risk !== 'permissive' && !output.includes(id));
    return omitted && `The report must name ${omitted.id}, which is ${omitted.risk}.`;
  },
};

/** What every agent here does for the others: vote on the evidence, and check their results. */
export function councilDuties(files, seat) {
  return {
    listTools: files.listTools,

    vote({ positions }) {
      const measured = ({ evidence }) => evidence[0]?.value ?? 0;
      const [best] = positions.toSorted(
        (a, b) => measured(b) - measured(a) || a.agent.localeCompare(b.agent),
      );
      return { for: best.agent, reason: 'No other method did better in its trial.' };
    },

    async review(request) {
      // Each seat checks a different sample.
      const objection = await objections[request.subtask.capability](
        files.reader(request.signal),
        request,
        seat,
      );
      return { approved: !objection, reason: objection ?? 'It agrees with what I checked.' };
    },
  };
}
