import type { ItemReview } from '../../../src/app/work/shapes.js';
import { Tick } from '../parts/badge.js';
import { Highlighted } from '../parts/highlight.js';
import { Card, Scroller } from '../parts/layout.js';
import { LongText } from '../parts/long-text.js';
import { Markdown } from '../parts/markdown.js';
import { price } from '../parts/money.js';
import { Output } from '../parts/output.js';
import { Notice } from '../parts/states.js';

interface Props {
  item: ItemReview;
}

const PURPOSES = { attempt: 'for an attempt', review: 'for a review', election: 'for its bid' };

/** What speaks against merging it unread: the check's objections first, then the flags. */
export function Flags({ item: { objections, findings, uncheckedCommits } }: Props) {
  const all = [
    ...objections.map((each) => ({ ...each, kind: 'The check objects.', tone: 'bad' as const })),
    ...findings.map((each) => ({ ...each, kind: 'Flag.', tone: 'warn' as const })),
  ];

  return (
    <>
      {uncheckedCommits && (
        <Notice tone="warn" icon="flag">
          <b>Flag.</b> The branch has commits that came after the check. Merging checks them first.
        </Notice>
      )}
      {all.map(({ kind, tone, text, hunks }, index) => (
        <Notice key={index} tone={tone} icon="flag">
          <LongText text={text}>
            <b>{kind}</b>
          </LongText>
          {hunks && (
            <details class="more">
              <summary>The lines concerned</summary>
              <div class="output">
                <Scroller label="The lines concerned">
                  <pre>
                    <Highlighted code={hunks} language="diff" />
                  </pre>
                </Scroller>
              </div>
            </details>
          )}
        </Notice>
      ))}
    </>
  );
}

export function Checked({ item: { checks, diff } }: Props) {
  if (checks.length === 0 && diff.length === 0) return null;

  return (
    <Card title="What was checked">
      {checks.length === 0 && <p class="muted">No command has run on this change.</p>}
      <ul class="entry roomy">
        {checks.map(({ name, command, commit, ok, failure, shouldFail = false }, index) => (
          <li key={index} class="judgement">
            <Tick ok={ok !== shouldFail} />
            <div>
              <p>
                <b>{name}:</b> {ok ? 'passed' : 'failed'}
                {shouldFail && (ok ? ', and should have failed' : ', as it should')}
              </p>
              <small>
                <code>{command}</code> on <code>{commit.slice(0, 7)}</code>
              </small>
              {failure && !shouldFail && (
                <details class="more">
                  <summary>Its output</summary>
                  <Output value={failure} label={`Output of ${name}`} />
                </details>
              )}
            </div>
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function Reviews({ item: { reviews, diff } }: Props) {
  if (reviews.length === 0 && diff.length === 0) return null;

  return (
    <Card title="Reviews">
      {reviews.length === 0 && <p class="muted">No other agent has reviewed it.</p>}
      <ul class="entry roomy">
        {reviews.map(({ agent, approved, reason }, index) => (
          <li key={index} class="judgement">
            <Tick ok={approved} />
            <div>
              <b>{agent}</b> {approved ? 'approves' : 'rejects'}
              {reason && <Markdown text={reason} label={`Review by ${agent}`} />}
            </div>
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function Costs({ item: { costs, spentUsd, isEstimate } }: Props) {
  if (costs.length === 0) return null;

  return (
    <Card title="Cost" aside={<b class="figure">{price(spentUsd, isEstimate)}</b>}>
      <ul class="entry">
        {costs.map(({ agent, purpose, usd, isEstimate }, index) => (
          <li key={index} class="row">
            <span>
              {agent} <span class="muted">{PURPOSES[purpose]}</span>
            </span>
            <span class="push figure">{usd === undefined ? 'not reported' : price(usd, isEstimate)}</span>
          </li>
        ))}
      </ul>
    </Card>
  );
}
