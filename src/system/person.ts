import { existsSync, readFileSync } from 'node:fs';
import { FormicaryError } from '../base/errors.js';
import { CONFINED_MARK } from './confinement/bubblewrap.js';

/** Refuses `deed`, such as "merge a change", to an agent. */
export function requirePerson(deed: string): void {
  if (!isAgent()) return;

  throw new FormicaryError('needs_a_person', `An agent cannot ${deed}.`, 'Ask a person of the team to.');
}

/** Whether this process works for an agent. A person in a coding host's shell sets FORMICARY_AGENT=0. */
export function isAgent(): boolean {
  return !['', '0'].includes(process.env.FORMICARY_AGENT ?? '') || isUnderOurAgent();
}

/** Whether an agent that we started is behind this process. On Linux, no change of its variables hides that. */
export function isUnderOurAgent(): boolean {
  return existsSync(CONFINED_MARK) || descendsFromAgent(process.ppid);
}

/** Linux keeps the environment that each process was started with. */
function descendsFromAgent(pid: number): boolean {
  try {
    if (readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').includes('FORMICARY_COUNCIL=1')) return true;

    const parent = /^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
    return descendsFromAgent(Number(parent));
  } catch {
    // The first process, another user's, or a system with no /proc.
    return false;
  }
}
