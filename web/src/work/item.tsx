import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { ItemReview } from '../../../src/app/work/shapes.js';
import { useSession } from '../data/session.js';
import { useLoad } from '../data/use-load.js';
import { AgentName } from '../parts/agent.js';
import { Status } from '../parts/badge.js';
import { Icon } from '../parts/icon.js';
import { Card, Tabs } from '../parts/layout.js';
import { LongText } from '../parts/long-text.js';
import { Markdown } from '../parts/markdown.js';
import { price } from '../parts/money.js';
import { Loaded, Notice } from '../parts/states.js';
import { Time } from '../parts/time.js';
import { hrefOf, itemHref, taskHref } from '../shell/address.js';
import { useComments } from './comments.js';
import { Changes } from './diff.js';
import { Checked, Costs, Flags, Reviews } from './evidence.js';
import { Orders } from './orders.js';
import { Reply } from './reply.js';
import { Unattended } from './spending.js';
import { Transcript } from './transcript.js';
import { useWork } from './work-state.js';

const TABS = { '': 'Review', transcript: 'Transcript', history: 'History' };

export function ItemPage({ id, tab }: { id: string; tab: string }) {
  const { api } = useSession();
  const review = useLoad(() => api.workItem({ id }), [id]);

  // The review holds the whole diff, so it is read again only when the item's line in the status has moved on.
  const status = useWork().data?.items.find((item) => item.id === review.data?.id);
  const isBehind =
    status && (status.revision !== review.data?.revision || status.spentUsd !== review.data.spentUsd);
  useEffect(() => {
    if (isBehind) review.reload();
  }, [status]);

  return (
    <article class="page item">
      <a class="back" href={hrefOf('board')}>
        <Icon name="back" /> Board
      </a>
      {!review.data && Boolean(review.error) && <h1>This item cannot be shown</h1>}
      <Loaded from={review}>
        {(item) => (
          <Item
            item={{ ...item, latestStep: status?.latestStep }}
            tab={Object.hasOwn(TABS, tab) ? tab : ''}
          />
        )}
      </Loaded>
    </article>
  );
}

/** A change must not be swapped under the eyes of whoever reads it, so a later one waits until they ask for it. */
function useSeen(item: ItemReview): [seen: ItemReview, showLatest: (() => void) | undefined] {
  const seen = useRef(item);
  const [, setRenders] = useState(0);

  const { diff, commit, state } = seen.current;
  const isSame = useMemo(() => JSON.stringify(diff) === JSON.stringify(item.diff), [diff, item.diff]);
  const isOutdated = !isSame && diff.length > 0 && (commit !== undefined || state === 'stuck');
  if (!isOutdated) seen.current = isSame ? { ...item, diff } : item;

  const showLatest = () => {
    seen.current = item;
    setRenders((renders) => renders + 1);
  };
  return [seen.current, isOutdated ? showLatest : undefined];
}

function Item({ item, tab }: { item: ItemReview; tab: string }) {
  const { mayOperate } = useSession();
  const [seen, showLatest] = useSeen(item);
  const comments = useComments(item.id);
  const mayReply = mayOperate && item.state !== 'merged' && item.revision > 0;
  const isSaidByObjections =
    tab === '' && item.state === 'stuck' && seen.objections.some(({ text }) => text === item.why);

  return (
    <>
      <Heading item={item} isOutdated={Boolean(showLatest)} />
      <Tabs label="Views of this item" names={TABS} current={tab} hrefOf={(key) => itemHref(item.id, key)} />

      {showLatest && (
        <Notice tone="live">
          <b>A newer change has arrived.</b> You are looking at the one before it.{' '}
          <button type="button" class="link" onClick={showLatest}>
            Show the newer change
          </button>
        </Notice>
      )}
      {!isSaidByObjections && <Situation item={item} />}

      {tab === 'transcript' && <Transcript id={item.id} isTouched={item.revision > 0} />}
      {tab === 'history' && <History item={item} />}
      {tab === '' && (
        <div class="review">
          <div class="stack story">
            <Flags item={seen} />
            <Request item={seen} />
            {seen.account && (
              <Card title="What the agent says it did">
                <Markdown text={seen.account} label="Account" />
              </Card>
            )}
          </div>
          <div class="stack evidence">
            <Checked item={seen} />
            <Reviews item={seen} />
            <Costs item={item} />
          </div>
          <Changes item={seen} comments={mayReply ? comments : undefined} />
        </div>
      )}
      {mayReply && <Reply item={seen} comments={comments} />}
    </>
  );
}

function Heading({ item, isOutdated }: { item: ItemReview; isOutdated: boolean }) {
  const { id, title, state, agent, branch, pullRequest, spentUsd, isEstimate, since, revision } = item;

  return (
    <header class="page-head">
      <div class="task-head">
        <h1>{title}</h1>
        <div class="row">
          {revision > 0 ? <Status is={state} /> : <span class="chip">no agent has had it</span>}
          <code>{id}</code>
          {agent && <AgentName id={agent} />}
          {branch && <code>{branch}</code>}
          {agent && <span>{price(spentUsd, isEstimate)}</span>}
          {revision > 0 && <Time at={since} />}
          {pullRequest?.match(/^https?:\/\//) && (
            <a href={pullRequest} target="_blank" rel="noreferrer">
              Pull request
            </a>
          )}
        </div>
      </div>
      {!isOutdated && <Orders item={item} />}
    </header>
  );
}

/** Why it is where it is, and what moves it on. */
function Situation({ item }: { item: ItemReview }) {
  const { id, state, agent, question, why, resumesAt, latestStep, revision } = item;

  if (state === 'asking') {
    return (
      <Notice tone="warn">
        <b>{agent} has a question.</b>
        <Markdown text={question ?? ''} label="Question" />
      </Notice>
    );
  }
  if (state === 'running') {
    return (
      <Notice tone="live" icon="play">
        <b>It is running.</b> {latestStep} <a href={itemHref(id, 'transcript')}>Follow it</a>
      </Notice>
    );
  }
  if (revision === 0) return <Unattended id={id} />;
  if (!why && state !== 'queued') return null;

  return (
    <Notice tone={state === 'stuck' ? 'bad' : 'quiet'} icon={state === 'paused' ? 'pause' : 'alert'}>
      <LongText text={why ?? ''}>
        <b>It is {state}.</b>
      </LongText>
      {resumesAt && (
        <p>
          It goes on by itself <Time at={resumesAt} />.
        </p>
      )}
      {!resumesAt && (state === 'queued' || state === 'paused') && <Unattended id={id} />}
    </Notice>
  );
}

function Request({ item: { text, diff } }: { item: ItemReview }) {
  return (
    <details class="card folding" open={diff.length === 0}>
      <summary>
        <Icon name="next" />
        <h2>What was asked</h2>
        <small>as the agent and its reviewers were told it</small>
      </summary>
      <Markdown text={text} label="The item" />
    </details>
  );
}

function History({ item: { history, taskId, refs } }: { item: ItemReview }) {
  return (
    <Card title="History" aside={taskId && <a href={taskHref(taskId)}>How the council decided</a>}>
      {history.length === 0 && <p class="muted">Nothing has happened to it yet.</p>}
      <ol class="timeline">
        {history.map(({ at, type, text }, index) => (
          <li key={index}>
            {type === 'replied' ? <p class="prose">{text}</p> : <LongText text={text} />}
            <small>
              <Time at={at} />
            </small>
          </li>
        ))}
      </ol>
      {refs.length > 0 && (
        <p class="muted">
          Edits that are not on its branch are kept in <code>{refs.join(', ')}</code>.
        </p>
      )}
    </Card>
  );
}
