import { readFileSync } from 'node:fs';
import { parse } from 'yaml';

const [inventory, licences, report] = parse(readFileSync(new URL('subtasks.yaml', import.meta.url), 'utf8'));

const notices = {
  id: 'notices',
  capability: 'publication',
  description: 'List the packages that ship, with their licences, for a public notice.',
  dependsOn: ['licences'],
};

// No agent here has this skill, so a plan that needs it ends in the inbox.
const advisories = {
  id: 'advisories',
  capability: 'vulnerability-scan',
  description: 'Look up the known vulnerabilities of each package.',
  dependsOn: ['inventory'],
};

/** The planner goes by a few words. Whatever else a task says, it gets the full audit. */
export function planFor(description) {
  if (/vulnerab|advisor|\bCVE/i.test(description)) return [inventory, advisories];
  if (/\bnotices?\b/i.test(description)) return [inventory, licences, notices];
  if (/^(list|count)\b/i.test(description)) return [inventory];
  return [inventory, licences, report];
}
