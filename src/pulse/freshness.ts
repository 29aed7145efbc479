import { FormicaryError } from '../base/errors.js';
import { counted } from '../base/phrases.js';
import { HOUR_MS, MINUTE_MS } from '../base/time.js';
import { SHALLOW } from './main/main-branch.js';
import type { Workspace } from './workspace.js';

const LAST_SEEN = 'This is what was last seen.';

/** Brings the journal and main up to date. `trouble` says what keeps the board behind. */
export async function refresh(workspace: Workspace): Promise<{ reached: boolean; trouble?: string }> {
  const { journal, main, remote, git, contextGit } = workspace;

  try {
    if (!(await journal.refresh()))
      return { reached: false, trouble: 'The remote did not answer, so this is what was last seen.' };
  } catch (error) {
    if (!(error instanceof FormicaryError && error.code === 'remote_login')) throw error;
    return { reached: false, trouble: `${error.message} ${LAST_SEEN}` };
  }

  await main.deepen();
  // The remote of a context that is a repository of its own does not hold the code.
  const failure = remote && (contextGit ?? git) === git ? await main.follow(remote) : undefined;
  return {
    reached: true,
    trouble: failure && `Main could not be fetched (${failure.split('\n')[0]}). ${LAST_SEEN}`,
  };
}

/** What is wrong with this clone or this machine. */
export function standingWarnings({ main, remote }: Workspace): string[] {
  const warnings = main.isShallow ? [`${SHALLOW} Run git fetch --unshallow.`] : [];
  if (!remote?.clockOffsetMs) return warnings;

  const ms = Math.abs(remote.clockOffsetMs);
  const amount =
    ms < 2 * HOUR_MS
      ? counted(Math.round(ms / MINUTE_MS), 'minute')
      : counted(Math.round(ms / HOUR_MS), 'hour');
  const direction = remote.clockOffsetMs < 0 ? 'ahead of' : 'behind';
  return [
    ...warnings,
    `This machine's clock is ${amount} ${direction} that of ${remote.name}, which claims go by.`,
  ];
}
