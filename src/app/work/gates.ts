import { setupFault } from '../../agents/faults.js';
import type { CheckRequest, CheckResult } from '../../council/options.js';
import { CONDITIONS } from '../../pulse/gates/condition.js';
import { runGate } from '../../pulse/gates/gate.js';
import { commandCheck } from '../check.js';
import { changeSchema, type Job } from './jobs.js';
import { prepare } from './prepare.js';
import { protectedChanges } from './protection.js';
import { type Site, workspaceFor } from './site.js';
import type { Worktree } from './worktrees.js';

/** The job holds the claim, the handoff records the leader's account, and a person signs after the review. */
const NOT_THE_LEADERS = [CONDITIONS.claimed, CONDITIONS.divergences, CONDITIONS.signed];

/**
 * Judges an attempt's commit in a new worktree, so that nothing counts which the leader left beside the commit.
 * Protected files come first: until they are known to be untouched, the tests prove nothing.
 */
export async function checkAttempt(site: Site, job: Job, request: CheckRequest): Promise<CheckResult> {
  const { commit, files } = changeSchema.parse(request.output);
  if (files.length === 0) return { ok: false, reason: 'It changed no file.' };

  const touched = await protectedChanges(site, job, commit);
  if (touched.length > 0) {
    return {
      ok: false,
      reason: `It changed protected files: ${touched.join(', ')}. They must stay as they are.`,
    };
  }

  return site.worktrees.lend(`${job.item.id}.check`, commit, async (worktree) => {
    // A registry that is down is no reason to blame the leader and pay another, so the check gives no answer.
    const fault = await prepare(site, worktree, request.signal);
    if (fault) throw setupFault(fault);

    const reason = await whyGatesFail(site, job, worktree, request.signal);
    if (reason) return { ok: false, reason };

    const { check } = site.settings;
    return check ? commandCheck(check, worktree.root)(request) : true;
  });
}

async function whyGatesFail(site: Site, { item }: Job, { root, git }: Worktree, signal: AbortSignal) {
  const workspace = { ...workspaceFor(site, item.id), root, git };
  const waived = workspace.settings.test ? NOT_THE_LEADERS : [...NOT_THE_LEADERS, CONDITIONS.tests];

  for (const phase of ['coding', 'testing'] as const) {
    const { conditions } = await runGate(workspace, phase, { item: item.id, signal });
    const problems = conditions.flatMap(({ name, problems }) => (waived.includes(name) ? [] : problems));

    if (problems.length > 0)
      return `The ${phase} gate fails. ${problems.map(({ message }) => message).join('\n')}`;
  }
  return undefined;
}
