import { percent } from '../../../src/base/phrases.js';
import type { Position } from '../../../src/council/agent.js';
import type { Contender } from '../../../src/council/deliberation/contenders.js';
import { ballotsIn } from '../../../src/council/deliberation/negotiate.js';
import { findAsked, type Part } from '../../../src/council/deliberation/state.js';
import type { Ballot, Ranked } from '../../../src/council/election/ballot.js';
import { narrate } from '../../../src/council/narrate.js';
import { AgentName } from '../parts/agent.js';
import { Badge } from '../parts/badge.js';
import { counted, figure } from '../parts/words.js';
import { ArgumentGraph } from './argument-graph.js';

interface Props {
  part: Part;
  claimants: readonly Contender[];
  /** A position on a question is no attempt, so it has no chance of success. */
  isQuestion: boolean;
}

/** How a contested subtask was settled: the graph, and beside it each case in its own words. */
export function Contest({ part, claimants, isQuestion }: Props) {
  const { election } = part;
  const positions = claimants.map(({ position }) => position);
  const ballots = ballotsIn(part, claimants);

  return (
    <div class="contest">
      <ArgumentGraph
        positions={positions}
        ranking={election?.ranking ?? []}
        leader={election?.leader}
        voters={findAsked(part, 'vote')?.agents ?? []}
        ballots={ballots}
      />
      <div class="cases">
        {positions.map((position) => (
          <Case
            key={position.agent}
            part={part}
            position={position}
            ranked={isQuestion ? undefined : election?.ranking.find(({ agent }) => agent === position.agent)}
            votes={ballots.filter((ballot) => ballot.for === position.agent)}
          />
        ))}
        {election && <p class="ruling">{narrate({ ...election, at: 0 })?.text}</p>}
      </div>
    </div>
  );
}

interface CaseProps {
  part: Part;
  position: Position;
  ranked: Ranked | undefined;
  votes: readonly Ballot[];
}

function Case({ part, position, ranked, votes }: CaseProps) {
  const { agent, text, evidence } = position;
  const barred = part.barred.find((each) => each.agent === agent);

  return (
    <div class="case">
      <div class="row">
        <AgentName id={agent} />
        {part.election?.leader === agent && <Badge tone="good">elected</Badge>}
        {part.waiting.some((request) => request.method === 'argue' && request.agent === agent) && (
          <Badge tone="live">arguing</Badge>
        )}
      </div>
      {ranked && (
        <small>
          {percent(ranked.chance)} likely to succeed
          {figure(ranked.standing) !== figure(ranked.chance) &&
            `, which counts as ${percent(ranked.standing)} at its price`}
        </small>
      )}
      {text && <p class="prose">{text}</p>}
      {barred && (
        <p class="bad">
          Barred by {barred.rule}: {barred.detail}
        </p>
      )}
      {evidence.map(({ type, value, source }, index) => (
        <small key={index}>
          Evidence: {type} {figure(value)}, from {source}
        </small>
      ))}
      {votes.length > 0 && (
        <details class="more">
          <summary>{counted(votes.length, 'vote')}</summary>
          {votes.map(({ voter, reason }) => (
            <p key={voter}>
              <b>{voter}</b> {reason}
            </p>
          ))}
        </details>
      )}
    </div>
  );
}
