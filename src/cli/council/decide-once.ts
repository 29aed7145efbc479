import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { FormicaryError } from '../../base/errors.js';
import { type Council, newTaskId } from '../../council/council.js';
import type { Decision } from '../../council/deliberation/decision.js';
import { canonicalJson } from '../../council/evidence/merkle.js';
import type { Task } from '../../council/task.js';
import { isSameWork } from '../../council/terms.js';
import { inert, note } from '../output.js';
import { reportDecision, withCouncil } from './deliberate.js';
import { type ProjectOptions, projectFor } from './project.js';

type Work = Pick<Task, 'kind' | 'description' | 'subtasks'> & { id?: string };

/**
 * Decides `work` and prints the result. Someone who runs a command again after a crash means the same task, and must
 * not pay for it twice. So its id is kept in a file from before the task is stored until its result is printed.
 */
export async function decideOnce(
  options: ProjectOptions,
  work: Work,
  decide: (council: Council, id: string) => Promise<Decision>,
): Promise<void> {
  const { dataDir, settingsFile } = projectFor(options);
  const file = join(dataDir, 'unprinted', hash('sha256', canonicalJson({ ...work, settingsFile })));

  const decision = await withCouncil(options, async (council) => {
    if (work.id !== undefined) return decide(council, work.id);

    const earlier = (await unprinted(council, file)) ?? (await unfinished(council, work));
    if (earlier) note(inert(`This was asked before, as task ${earlier}. For another task, give it an --id.`));

    const id = earlier ?? newTaskId();
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, id);
    return decide(council, id);
  });

  reportDecision(options, decision);
  rmSync(file, { force: true });
}

/** A task that someone has cancelled or rejected since is over, and the same words start a new one. */
async function unprinted(council: Council, file: string): Promise<string | undefined> {
  if (!existsSync(file)) return undefined;

  const id = readFileSync(file, 'utf8');
  const stored = await council.decision(id).catch(unlessUnknown);
  return stored && stored.status !== 'cancelled' && stored.status !== 'failed' ? id : undefined;
}

/** On a cluster, the command may have been run on another machine. */
async function unfinished(council: Council, work: Work): Promise<string | undefined> {
  for (const { id, title } of await council.list({ status: 'running' })) {
    const [opened] = work.description.startsWith(title) ? await council.trace(id) : [];
    if (opened?.type === 'opened' && !opened.task.venue && isSameWork(opened.task, work)) return id;
  }
  return undefined;
}

function unlessUnknown(error: unknown): undefined {
  if (error instanceof FormicaryError && error.code === 'unknown_task') return undefined;
  throw error;
}
