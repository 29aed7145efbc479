import { claimantsOf } from '../../../src/council/deliberation/contenders.js';
import {
  answersTo,
  type Deliberation,
  findAsked,
  type Part,
  waitingIn,
} from '../../../src/council/deliberation/state.js';
import { counted } from '../parts/words.js';

interface Phase {
  name: string;
  /** What has come of it. Nothing until it is reached. */
  summary: string | false;
  /** The requests that keep it open. */
  waitsOn?: string[];
}

/** The seven phases as a trail. Subtasks run side by side, so several phases may be under way at once. */
export function Phases({ state }: { state: Deliberation }) {
  const waiting = waitingIn(state).map(({ method }) => method);

  return (
    <ol class="phases" aria-label="Phases">
      {phasesOf(state).map(({ name, summary, waitsOn = [] }) => {
        const isActive = waiting.some((method) => waitsOn.includes(method));

        return (
          <li
            key={name}
            class={isActive ? 'active' : summary ? 'done' : undefined}
            aria-current={isActive ? 'step' : undefined}
          >
            <strong>{name}</strong>
            <span>{summary || (isActive ? 'under way' : state.archived ? 'none' : 'not yet')}</span>
          </li>
        );
      })}
    </ol>
  );
}

function phasesOf(state: Deliberation): Phase[] {
  const { parts, task, archived, learned } = state;
  const total = (count: (part: Part) => number) => parts.reduce((sum, part) => sum + count(part), 0);
  const some = (count: number, noun: string) => count > 0 && counted(count, noun);

  const bidsAreIn = findAsked(state, 'assess') !== undefined;
  const claims = total((part) => claimantsOf(state, part).length);
  const contested = total((part) => Number(claimantsOf(state, part).length > 1));
  const committed = total((part) => Number(part.committed));
  const isJudged = parts.some(({ attempts }) => attempts.some(({ verdict }) => verdict));

  const bid = {
    name: 'Bid',
    summary: (bidsAreIn || claims > 0) && counted(claims, 'claim'),
    waitsOn: ['plan', 'bid', 'assess'],
  };
  const overlap = { name: 'Overlap', summary: bidsAreIn && `${contested || 'none'} contested` };
  const negotiate = {
    name: 'Negotiate',
    summary: some(
      total((part) => answersTo(part, 'argue').length),
      'argument',
    ),
    waitsOn: ['argue'],
  };
  const elect = {
    name: 'Elect',
    summary: some(
      total((part) => Number(part.leader !== undefined)),
      'leader',
    ),
    waitsOn: ['vote'],
  };
  const execute = {
    name: 'Execute',
    summary: some(
      total((part) => part.attempts.length),
      'attempt',
    ),
    waitsOn: ['hint', 'execute'],
  };
  const validate = {
    name: 'Validate',
    summary: isJudged && `${committed} of ${parts.length} passed`,
    waitsOn: ['check', 'review'],
  };
  const learn = {
    name: 'Learn',
    summary: archived && (some(learned.length, 'lesson') || 'sealed'),
    waitsOn: ['announce'],
  };

  return task.kind === 'question'
    ? [negotiate, elect, learn]
    : [bid, overlap, negotiate, elect, execute, validate, learn];
}
