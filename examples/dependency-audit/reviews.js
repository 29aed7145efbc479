import { overrules, readText } from './licences.js';
import { declaredPackages, idOf, sample } from './packages.js';

const SPOT_CHECKS = 20;

const approve = (reason) => ({ approved: true, reason });
const reject = (reason) => ({ approved: false, reason });

/** How to review each capability's result. A reviewer reads the folder afresh. */
const reviews = {
  async inventory(read, { output }) {
    const listed = new Set(output.packages.map(({ name }) => name));
    const declared = await declaredPackages(read);

    const missing = declared.find(({ name }) => !listed.has(name));
    if (missing) return reject(`${missing.name} is in package.json but not in the inventory.`);
    return approve(`It has every dependency in package.json (${declared.length}).`);
  },

  async 'licence-risk'(read, { inputs, output }, seat) {
    const findings = new Map(output.map((finding) => [finding.id, finding]));
    const { packages } = inputs.inventory;

    const skipped = packages.find((each) => !findings.has(idOf(each)));
    if (skipped) return reject(`${idOf(skipped)} was not judged.`);

    // Each seat takes a different sample.
    const unknown = packages.filter((each) => findings.get(idOf(each)).risk === 'unknown');
    const checked = new Set([...unknown, ...sample(packages, SPOT_CHECKS, seat)]);

    for (const each of checked) {
      const finding = findings.get(idOf(each));
      const text = await readText(read, each);
      if (overrules(text, finding)) {
        return reject(`${finding.id} is called ${finding.risk}, but its ${text.source} is ${text.licence}.`);
      }
    }
    return approve(
      `No licence file says otherwise, in ${checked.size} of ${packages.length} packages checked.`,
    );
  },

  async summary(_, { inputs, output }) {
    const flagged = inputs.licences.filter(({ risk }) => risk !== 'permissive');

    const omitted = flagged.find(({ id }) => !output.includes(id));
    if (omitted) return reject(`The report must name ${omitted.id}, which is ${omitted.risk}.`);
    return approve(`It names every package that needs a look (${flagged.length}).`);
  },
};

/** What every agent here does for the others: vote on the evidence, and check their results. */
export function councilDuties(files, seat) {
  return {
    listTools: files.listTools,

    vote({ positions }) {
      // Where a contender has no trial to show, the agents' records are the better guide.
      if (positions.some(({ evidence }) => evidence.length === 0)) return undefined;

      const reasons = {
        performance: 'Its method settled the most.',
        resource: 'It settled as many with fewer reads.',
      };
      for (const [type, reason] of Object.entries(reasons)) {
        const measure = ({ evidence }) => evidence.find((piece) => piece.type === type)?.value ?? 0;
        const [best, next] = positions.toSorted((a, b) => measure(b) - measure(a));
        if (!next || measure(best) > measure(next)) return { for: best.agent, reason };
      }
    },

    review: (request) => reviews[request.subtask.capability](files.reader(request.signal), request, seat),
  };
}
