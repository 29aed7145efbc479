import { claimantsOf } from '../../../src/council/deliberation/contenders.js';
import { type Deliberation, outputOf, type Part } from '../../../src/council/deliberation/state.js';
import { GENERAL } from '../../../src/council/names.js';
import { type QuorumRule, ruleFor } from '../../../src/council/quorum.js';
import { AgentName } from '../parts/agent.js';
import { Status } from '../parts/badge.js';
import { Icon } from '../parts/icon.js';
import { Notice } from '../parts/states.js';
import { AttemptRecord } from './attempt.js';
import { Contest } from './contest.js';

const QUORUMS: Record<QuorumRule, string> = {
  none: 'no review',
  majority: 'most reviewers must approve',
  unanimous: 'every reviewer must approve',
  weighted: 'reviews count by reputation',
  human_in_the_loop: 'a person must approve',
};

/** Open where there is something to see: a contest, trouble, or a result that no other subtask consumes. */
export function Subtask({ state, part }: { state: Deliberation; part: Part }) {
  const { id, capability, description, dependsOn } = part.subtask;
  const isQuestion = state.task.kind === 'question';
  const claimants = claimantsOf(state, part);

  const isContested = claimants.length > 1;
  const isTroubled = part.escalation !== undefined || part.attempts.length > 1;
  const isFinal = !state.parts.some(({ subtask }) => subtask.dependsOn.includes(id));

  const terms = [
    capability !== id && capability !== GENERAL && `needs ${capability}`,
    !isQuestion && QUORUMS[ruleFor(state.terms.policy, capability)],
    dependsOn.length > 0 && `after ${dependsOn.join(', ')}`,
  ];

  return (
    <details class="card folding" open={isContested || isTroubled || isFinal}>
      <summary>
        <Icon name="next" />
        <h2>{id}</h2>
        <small>{terms.filter(Boolean).join(' · ')}</small>
        <span class="row push">
          {part.leader && <AgentName id={part.leader} />}
          <Status is={statusOf(state, part)} />
        </span>
      </summary>

      {description && <p class="prose muted">{description}</p>}
      {isContested && <Contest part={part} claimants={claimants} isQuestion={isQuestion} />}

      {isQuestion && part.committed && (
        <Notice tone="good" icon="check">
          <b>The answer</b>
          <p class="prose">{String(outputOf(state, part))}</p>
        </Notice>
      )}
      {!isQuestion && part.attempts.length > 0 && (
        <ol class="attempts">
          {part.attempts.map((attempt) => (
            <AttemptRecord key={attempt.attempt} part={part} attempt={attempt} />
          ))}
        </ol>
      )}
      {!isContested && part.attempts.length === 0 && <p class="muted">No attempt has been made.</p>}
    </details>
  );
}

function statusOf(state: Deliberation, part: Part): string {
  if (part.committed) return 'committed';
  if (part.escalation) return 'escalated';
  if (part.waiting.length > 0) return 'running';
  return state.stopped ? 'stopped' : 'waiting';
}
