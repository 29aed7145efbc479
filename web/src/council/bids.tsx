import { dollars } from '../../../src/base/phrases.js';
import { claimantsOf } from '../../../src/council/deliberation/contenders.js';
import type { Member } from '../../../src/council/deliberation/events.js';
import {
  absencesFrom,
  answersTo,
  type Deliberation,
  type Part,
} from '../../../src/council/deliberation/state.js';
import { AgentName, useTint } from '../parts/agent.js';
import { Badge, Bar } from '../parts/badge.js';
import { Card, Scroller } from '../parts/layout.js';
import { figure } from '../parts/words.js';

/** Who claims what. A column with two claims is an overlap. */
export function Bids({ state }: { state: Deliberation }) {
  const tint = useTint();
  const columns = state.parts.map((part) => ({ part, claimants: claimantsOf(state, part) }));

  return (
    <Card title="Bids" lead="How sure each agent is that it will succeed, from 0 to 1, and its price.">
      <Scroller label="Bids by agent and subtask">
        <table class="bids">
          <thead>
            <tr>
              <th scope="col">Agent</th>
              {columns.map(({ part, claimants }) => (
                <th key={part.subtask.id} scope="col" class={claimants.length > 1 ? 'contested' : undefined}>
                  {part.subtask.id} {claimants.length > 1 && <Badge tone="warn">contested</Badge>}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {state.terms.members.map((member) => (
              <tr key={member.id} class="tinted" style={tint(member.id)}>
                <th scope="row">
                  <AgentName id={member.id} /> <Silence state={state} member={member} />
                </th>
                {columns.map(({ part, claimants }) => {
                  const claim = claimants.find((each) => each.member === member)?.position;
                  return (
                    <td key={part.subtask.id} class={claimants.length > 1 ? 'contested' : undefined}>
                      {claim && <Claim part={part} {...claim} />}
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
    </Card>
  );
}

function Claim({
  part,
  agent,
  confidence,
  costUsd,
}: {
  part: Part;
  agent: string;
  confidence?: number;
  costUsd?: number;
}) {
  return (
    <span class="claim">
      {confidence === undefined ? (
        <span class="muted">by its skills</span>
      ) : (
        <>
          <Bar share={confidence} />
          <span class="figure">{figure(confidence)}</span>
        </>
      )}
      {Boolean(costUsd) && <span class="muted figure">{dollars(costUsd ?? 0)}</span>}
      {part.leader === agent && <span class="leads">leads</span>}
      {part.barred.some((barred) => barred.agent === agent) && <Badge tone="bad">barred</Badge>}
    </span>
  );
}

/** Why a member's row is empty. */
function Silence({ state, member }: { state: Deliberation; member: Member }) {
  const isIts = ({ agent }: { agent?: string }) => agent === member.id;
  const absence = absencesFrom(state, 'bid').find(isIts);
  const bid = answersTo(state, 'bid').find(isIts);

  if (absence) return <Badge tone="bad">absent: {absence.why}</Badge>;
  if (bid) return bid.reply?.subtasks.length ? null : <Badge>abstains</Badge>;
  return state.waiting.some(isIts) ? <Badge tone="live">asked</Badge> : null;
}
