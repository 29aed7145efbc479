import { because, dollars } from '../../../src/base/phrases.js';
import { spentOn } from '../../../src/council/deliberation/spending.js';
import {
  type Attempt,
  absencesFrom,
  answersTo,
  findAsked,
  type Part,
} from '../../../src/council/deliberation/state.js';
import { AgentName } from '../parts/agent.js';
import { Badge, Route, Status, Tick } from '../parts/badge.js';
import { Output } from '../parts/output.js';
import { counted, figure } from '../parts/words.js';

interface Props {
  part: Part;
  attempt: Attempt;
}

/** One try at a subtask: the hint that went in, the calls that it made, and how it was judged. */
export function AttemptRecord({ part, attempt }: Props) {
  const { attempt: round, agent, verdict, truth, ruling } = attempt;
  const hint = answersTo(part, 'hint', round)[0]?.reply;
  const result = answersTo(part, 'execute', round)[0]?.reply;
  const { costUsd, tokens } = spentOn(part, attempt);
  const isCommitted = part.committed && attempt === part.attempts.at(-1);
  const judges = judgesOf(part, round);
  const isSaidByReviews = verdict?.kind === 'rejected' && judges.some(({ ok }) => ok === false);

  return (
    <li class="attempt">
      <div class="row">
        <span class="muted">Attempt {round}</span>
        <AgentName id={agent} />
        {verdict ? <Status is={ruling?.kind ?? verdict.kind} /> : <Progress part={part} />}
        {truth !== undefined && <Badge>true quality {figure(truth)}</Badge>}
        <small class="push figure">
          {[costUsd && dollars(costUsd), tokens && counted(tokens, 'token')].filter(Boolean).join(' · ')}
        </small>
      </div>

      <dl class="facts">
        {hint && (
          <>
            <dt>Hint</dt>
            <dd class="hint">{hint}</dd>
          </>
        )}
        {result?.calls?.length ? (
          <>
            <dt>Calls</dt>
            <dd>
              <Route
                ids={result.calls.map(({ capability, ok }) => (ok ? capability : `${capability} (failed)`))}
              />
            </dd>
          </>
        ) : null}
        {judges.length > 0 && (
          <>
            <dt>Reviews</dt>
            <dd>
              {judges.map(({ name, ok, words }) => (
                <p key={name} class="judgement">
                  <Tick ok={ok} />
                  <span>
                    <b>{name}</b> {words}
                  </span>
                </p>
              ))}
            </dd>
          </>
        )}
        {ruling && (
          <>
            <dt>Ruling</dt>
            <dd>{because(`${ruling.by ?? 'A person'} ${ruling.kind} it`, ruling.note)}</dd>
          </>
        )}
        {verdict && verdict.kind !== 'accepted' && !ruling && !isSaidByReviews && (
          <>
            <dt>Verdict</dt>
            <dd>{verdict.detail}</dd>
          </>
        )}
        {result && (
          <>
            <dt>Result</dt>
            <dd>
              <details class="more" open={isCommitted && typeof result.output === 'string'}>
                <summary>{isCommitted ? 'What was accepted' : 'What it returned'}</summary>
                <Output value={result.output} label={`Result of ${part.subtask.id}, attempt ${round}`} />
              </details>
            </dd>
          </>
        )}
      </dl>
    </li>
  );
}

function Progress({ part: { waiting } }: { part: Part }) {
  if (waiting.length === 0) return <Badge>no verdict</Badge>;
  return (
    <Badge tone="live">
      {waiting.some(({ method }) => method === 'check' || method === 'review') ? 'being judged' : 'working'}
    </Badge>
  );
}

/** The check and each reviewer, the silent ones too. */
function judgesOf(part: Part, round: number): { name: string; ok?: boolean; words: string }[] {
  const checks = answersTo(part, 'check', round).map(({ reply: { ok, reason } }) => {
    return { name: 'The check', ok, words: because(ok ? 'passes' : 'fails', reason) };
  });

  const reviews = (findAsked(part, 'review', round)?.agents ?? []).map((name) => {
    const review = answersTo(part, 'review', round).find(({ agent }) => agent === name)?.reply;
    const absence = absencesFrom(part, 'review', round).find(({ agent }) => agent === name);

    if (!review) return { name, words: absence ? because('was absent', absence.detail) : 'has not answered' };
    return {
      name,
      ok: review.approved,
      words: because(review.approved ? 'approves' : 'rejects', review.reason),
    };
  });

  return [...checks, ...reviews];
}
