import type { ToolCall } from '../../agents/model/conversation.js';
import { FormicaryError } from '../../base/errors.js';
import type { RegisteredCapability } from '../../trails/inputs.js';
import type { Attempt, Scheduled } from '../workloads/schedule.js';

const LEGAL_NAME = /^[\w-]{1,64}$/;

/** The tools of one task. They answer as they did in its reference run, and any other call fails. */
export function worldOf({ calls }: Attempt) {
  const needed = new Set(calls.filter(({ ok, optional }) => ok && !optional));

  return {
    call({ name, args }: ToolCall): { ok: boolean; text: string } {
      const known = calls.filter(({ capability }) => capability === name);
      const matches = known.filter((call) => hasArguments(args, call.args));
      const match = matches.find((call) => needed.has(call)) ?? matches[0];

      if (match) {
        needed.delete(match);
        return { ok: match.ok, text: match.result ?? '' };
      }
      return {
        ok: false,
        text: known.length ? 'nothing matches that argument.' : 'not available, use another tool.',
      };
    },

    /** The goal: every call that worked in the reference run has been made, but for the optional ones. */
    isDone: () => needed.size === 0,
  };
}

/** A model may write 17 for "17", and "Ada" for "ada". */
function hasArguments(given: ToolCall['args'], wanted: unknown): boolean {
  const textOf = (value: unknown) =>
    (typeof value === 'string' ? value : JSON.stringify(value))?.toLowerCase();
  return Object.entries(wanted ?? {}).every(([name, value]) => textOf(given?.[name]) === textOf(value));
}

/** The accepted attempt that a live run must match. */
export function referenceOf({ attempts }: Scheduled): Attempt {
  const reference = attempts.find(({ outcome, calls }) => {
    return (
      outcome === 'accepted' &&
      calls.some(({ ok, optional }) => ok && !optional) &&
      calls.every(({ result }) => result !== undefined)
    );
  });
  if (reference) return reference;

  throw new FormicaryError(
    'not_executable',
    'A live run needs an accepted run of each task, with a result for every call.',
    'Add them to the workload, or use --synthetic.',
  );
}

export function requireLegalNames(catalogue: readonly RegisteredCapability[]): void {
  const illegal = catalogue.find(({ id }) => !LEGAL_NAME.test(id));
  if (!illegal) return;

  const cause = `A model cannot call ${JSON.stringify(illegal.id)}.`;
  throw new FormicaryError('not_executable', cause, 'Use ids of at most 64 letters, digits, - and _.');
}
