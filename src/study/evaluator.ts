import { z } from 'zod';
import { messageOf } from '../base/errors.js';
import { validate } from '../base/validate.js';
import type { LoggedTask } from '../trails/control/history.js';
import { type Estimate, shareOf } from '../trails/control/intervals.js';
import { callSchema, type Scoped } from '../trails/inputs.js';
import type { Trails } from '../trails/trails.js';

const labelledSchema = z.object({
  id: z.string(),
  task: z.string(),
  calls: z.array(callSchema),
  /** Whether the actor took its own work for a success. */
  claimed: z.boolean(),
  /** Whether it was one. */
  succeeded: z.boolean(),
});

type Labelled = z.input<typeof labelledSchema>;

/** Whether a run succeeded, or undefined if it cannot tell. Trails keep no output, so look that up by `id`. */
type Judge = (
  run: Pick<Labelled, 'id' | 'task' | 'calls'>,
) => Promise<boolean | undefined> | boolean | undefined;

const optionsSchema = z.strictObject({
  judge: z.custom<Judge>((value) => typeof value === 'function', 'Give a function'),
  /** The most calls to `judge`, measuring included. */
  budget: z.int().min(0),
  /** The share of the actor's errors that the judge may repeat. */
  maxOverlap: z.number().min(0).max(1).default(0.5),
});

export type EvaluatorOptions = z.input<typeof optionsSchema>;

export interface EvaluatorStatus {
  isOn: boolean;
  /** Why it is on or off, as a sentence. */
  reason: string;
  /** The share of the actor's errors that the judge repeated, with its 95% interval. */
  overlap: Estimate | undefined;
  budgetLeft: number;
  /** One for each call to the judge that threw. */
  warnings: string[];
}

export interface Evaluator {
  /**
   * Adds labelled runs to the measurement, which may turn the evaluator on or off. Each is
   * `{ id, task, calls, claimed, succeeded }`, with the actor's own view and the truth. A repeated id is skipped.
   */
  measure(runs: readonly Labelled[]): Promise<EvaluatorStatus>;
  /** While it is on, gives a verdict on each task whose outcome is only a guess, newest first. */
  review(where?: Scoped): Promise<EvaluatorStatus & { judged: number }>;
}

interface Errors {
  actor: number;
  judge: number;
  shared: number;
}

/**
 * Lets a second model judge the outcomes that trails only guessed. `judge({ id, task, calls })` returns true, false, or
 * undefined when it cannot tell, and is called at most `budget` times. Its verdicts are stored like any other.
 *
 * It is on only while labelled runs show that the judge errs apart from the actor, the model that did the work: it
 * must make fewer errors, and repeat at most `maxOverlap` (0.5) of the actor's, at the top of the 95% interval. The
 * measurement is not stored, so a new process measures again.
 */
export function createEvaluator(trails: Trails, options: EvaluatorOptions): Evaluator {
  const { judge, budget, maxOverlap } = validate(optionsSchema, options, 'the options');
  const errors: Errors = { actor: 0, judge: 0, shared: 0 };
  const asked = new Set<string>();
  const warnings: string[] = [];

  const status = (): EvaluatorStatus => {
    return { ...gate(errors, maxOverlap), budgetLeft: budget - asked.size, warnings: [...warnings] };
  };

  async function ask(key: string, { id, task, calls }: Parameters<Judge>[0]): Promise<boolean | undefined> {
    if (asked.has(key) || asked.size >= budget) return undefined;
    asked.add(key);

    try {
      return validate(z.boolean().optional(), await judge({ id, task, calls }), 'the opinion');
    } catch (error) {
      warnings.push(`${id}: ${messageOf(error)}`);
      return undefined;
    }
  }

  return {
    async measure(runs) {
      for (const run of validate(z.array(labelledSchema), runs, 'the labelled runs')) {
        const opinion = await ask(JSON.stringify(['label', run.id]), run);
        if (opinion === undefined) continue;

        errors.actor += Number(run.claimed !== run.succeeded);
        errors.judge += Number(opinion !== run.succeeded);
        errors.shared += Number(run.claimed !== run.succeeded && opinion !== run.succeeded);
      }
      return status();
    },

    async review({ scope } = {}) {
      const latest = status().isOn ? await trails.log({ scope, limit: Number.MAX_SAFE_INTEGER }) : [];
      let judged = 0;

      for (const run of latest.filter(isUnclear)) {
        const opinion = await ask(JSON.stringify(['task', scope, run.id]), run);
        if (opinion === undefined) continue;

        await trails.verdict({ scope, taskId: run.id, outcome: opinion ? 'accepted' : 'abandoned' });
        judged++;
      }
      return { ...status(), judged };
    },
  };
}

function isUnclear(run: LoggedTask): run is LoggedTask & { task: string } {
  return run.basis === 'guess' && run.task !== undefined;
}

function gate(errors: Errors, maxOverlap: number): Pick<EvaluatorStatus, 'isOn' | 'reason' | 'overlap'> {
  const overlap = shareOf(errors.shared, errors.actor);
  const off = (cause: string) => ({ isOn: false, reason: `Off: ${cause}.`, overlap });
  const repeats = `the judge repeated ${errors.shared} of the actor's ${errors.actor} errors`;

  if (!overlap) return off('it has judged no labelled run that the actor got wrong');
  if (overlap.value > maxOverlap) return off(repeats);
  // A judge that always contradicts the actor shares none of its errors.
  if (errors.judge >= errors.actor)
    return off(`the judge made ${errors.judge} errors, and the actor ${errors.actor}`);
  if (overlap.high > maxOverlap) return off(`${repeats}, which is too little evidence`);

  return { isOn: true, reason: `On: ${repeats}.`, overlap };
}
