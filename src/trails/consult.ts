import { seededRandom } from '../base/random.js';
import { advise, type Reasoning, type Situation } from './advice/advise.js';
import { pinFor } from './advice/pins.js';
import type { LiveHint } from './answers.js';
import { type HintFact, streams } from './facts.js';
import type { HintRequest, Question } from './inputs.js';
import { withoutRepeats } from './learning/field.js';
import { Recall } from './learning/recall.js';
import { chanceOfWithholding, describeSuspension, type Trial } from './learning/trial.js';
import { cleaned, type Scope } from './scope.js';
import type { Entry } from './store.js';

/** Brings to mind what is known about a question, and hands it to `use`. */
export async function inSituation<Result>(
  scope: Scope,
  question: Question,
  use: (situation: Situation) => Result,
): Promise<Result> {
  const { settings, now } = scope.around;
  const task = cleaned(question.task);
  const topic = await scope.topicOf(task);
  const pins = await scope.placedPins();
  const soFar = withoutRepeats(question.soFar?.filter(Boolean) ?? []);

  return scope.withKnowledge((knowledge) => {
    const recall = new Recall(knowledge, topic, now(), question.available);
    const usable = pins.filter(({ pin }) => pin.capabilities.some((id) => recall.isPresent(id)));
    return use({ recall, task, soFar, pin: pinFor(usable, topic, settings.pinSimilarity) });
  });
}

export function consult(scope: Scope, question: Question): Promise<Reasoning> {
  return inSituation(scope, question, advise);
}

/** The entry that logs a live run's hint, whether or not it is shown. */
export async function hintEntry(scope: Scope, request: HintRequest): Promise<Entry & { fact: HintFact }> {
  const { id, user } = request;
  const { advice, stop, trial } = await inSituation(scope, request, (situation) => {
    return { ...advise(situation), trial: situation.recall.knowledge.experience.trial };
  });

  const pinned = stop.reason === 'pinned';
  const fate = advice.hint ? fateOf(scope, id, pinned, trial) : ({ status: 'silent' } as const);
  const fact = { type: 'hint', ...fate, route: advice.route, hint: advice.hint, pinned } as const;

  return { stream: streams.hints(scope.name), key: id, task: id, user, at: scope.around.now(), fact };
}

function fateOf(
  scope: Scope,
  id: string,
  isPinned: boolean,
  trial: Trial,
): Pick<HintFact, 'status' | 'draw'> {
  const { settings, warn } = scope.around;

  // A pin is a rule and not a guess, so it is never kept back.
  if (isPinned) return { status: 'shown' };
  if (settings.hints.mode === 'observe') return { status: 'observed' };
  if (settings.hints.withhold === 0) return { status: 'shown' };

  const { suspension } = trial;
  if (suspension) {
    if (scope.reportedSuspension !== suspension.since) warn(describeSuspension(suspension));
    scope.reportedSuspension = suspension.since;
    return { status: 'observed' };
  }

  const chance = chanceOfWithholding(trial, settings.hints.withhold);
  const withheld = seededRandom(settings.seed, 'withhold', id)() < chance;
  return { status: withheld ? 'withheld' : 'shown', draw: { withheld, chance } };
}

export function liveHintOf({ status, route, hint }: HintFact): LiveHint {
  return status === 'shown' ? { status, route: [...route], hint } : { status, route: [], hint: undefined };
}

/** A hint that is ready only once it `isLate` reached nobody, so it is not logged. */
export async function liveHint(scope: Scope, request: HintRequest, isLate: () => boolean): Promise<LiveHint> {
  if (await scope.isPaused()) return { status: 'paused', route: [], hint: undefined };

  const { store } = scope.around;
  const entry = await hintEntry(scope, request);
  if (!isLate()) await store.write({ append: [entry] });

  const [first = entry] = await store.read({ stream: entry.stream, task: request.id });
  return liveHintOf(first.fact as HintFact);
}
