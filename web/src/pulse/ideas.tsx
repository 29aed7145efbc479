import { Fragment } from 'preact';
import { useState } from 'preact/hooks';
import type { Statement } from '../../../src/pulse/artifacts/direction.js';
import type { AssessedIdea, Neighbour } from '../../../src/pulse/filter/assess.js';
import type { Idea } from '../../../src/pulse/filter/ideas.js';
import { randomKey } from '../data/drafts.js';
import { hasCode } from '../data/errors.js';
import { useSession } from '../data/session.js';
import { useAction } from '../data/use-action.js';
import { POLLED, useLoad } from '../data/use-load.js';
import { Badge, Status } from '../parts/badge.js';
import { useDialog } from '../parts/dialog.js';
import { entriesOf } from '../parts/form.js';
import { Card } from '../parts/layout.js';
import { Empty, Failure, Loaded } from '../parts/states.js';
import { CHOICES, IdeaDecision, type Plans, unlessConfirmed } from './idea-decision.js';

const DECIDED_SHOWN = 30;

export function Ideas({ plans }: { plans: Plans }) {
  const { api, maySubmit } = useSession();
  const all = useLoad(() => api.ideas(), [], POLLED);

  return (
    <>
      {maySubmit && <PostIdea />}
      <Loaded from={all}>
        {({ ideas, triage }) => (
          <>
            {triage.length === 0 && (
              <Empty icon="check" title="No idea waits for a decision">
                <p>Anyone may post one. It becomes work only when a person accepts it.</p>
              </Empty>
            )}
            {triage.map((idea) => (
              <OpenIdea key={idea.id} idea={idea} plans={plans} />
            ))}
            <Decided plans={plans} ideas={ideas.filter(({ id }) => !triage.some((open) => open.id === id))} />
          </>
        )}
      </Loaded>
    </>
  );
}

function PostIdea() {
  const { api } = useSession();
  const action = useAction();

  // It stays until the idea is posted, so trying again after a lost answer posts it once.
  const [idempotencyKey, setKey] = useState(randomKey);

  const post = (form: HTMLFormElement) =>
    action.run(async () => {
      const text = entriesOf(form).text('text') ?? '';
      const { id, confirmed } = await api.postIdea({ text }, { idempotencyKey }).catch((error: unknown) => {
        if (hasCode(error, 'outcome_unknown')) setKey(randomKey());
        throw error;
      });

      form.reset();
      setKey(randomKey());
      return `Posted as ${id}.${unlessConfirmed(confirmed)}`;
    });

  return (
    <>
      <form
        class="one-line"
        onSubmit={(event) => {
          event.preventDefault();
          post(event.currentTarget);
        }}
      >
        <input name="text" aria-label="Idea" placeholder="An idea, in a sentence" maxLength={2000} required />
        <button type="submit" class="primary" aria-disabled={action.isBusy}>
          Post
        </button>
      </form>
      <Failure error={action.error} />
    </>
  );
}

/** An idea beside what bears on it, with what speaks against it first. */
function OpenIdea({ idea, plans }: { idea: AssessedIdea; plans: Plans }) {
  const { id, text, by, date, exclusions, repeats, near, goals } = idea;

  const bearings = Object.entries<(Statement | Neighbour)[]>({
    'Runs into': exclusions,
    Repeats: repeats,
    Serves: [...idea.outcomes, ...goals],
    'Is near': near,
  }).filter(([, statements]) => statements.length > 0);

  return (
    <section class="card stack" aria-label={id}>
      <div class="entry">
        <div class="row">
          <h2>{text}</h2>
          {exclusions.length > 0 && <Badge tone="bad">excluded</Badge>}
          {repeats.length > 0 && <Badge tone="warn">a repeat</Badge>}
        </div>
        <small>{[id, by, date].filter(Boolean).join(' · ')}</small>
      </div>

      {bearings.length === 0 ? (
        <p class="muted">Its words match no goal, outcome, exclusion or earlier item.</p>
      ) : (
        <dl class="facts bearings">
          {bearings.map(([relation, statements]) => (
            <Fragment key={relation}>
              <dt>{relation}</dt>
              <dd>
                {statements.map((statement, index) => (
                  <Bearing key={index} statement={statement} />
                ))}
              </dd>
            </Fragment>
          ))}
        </dl>
      )}

      {/* A deferred idea whose day has come is as good as open. */}
      <Decide idea={idea} among="open" plans={plans} />
    </section>
  );
}

function Decide({ idea, among, plans }: { idea: Idea; among: Idea['status']; plans: Plans }) {
  const show = useDialog();
  const choices = CHOICES[among];
  if (!useSession().mayOperate || choices.length === 0) return null;

  return (
    <div class="actions">
      {choices.map((each) => (
        <button
          key={each}
          type="button"
          onClick={() => show(<IdeaDecision idea={idea} decision={each} plans={plans} />)}
        >
          {each}
        </button>
      ))}
    </div>
  );
}

function Bearing({ statement }: { statement: Statement | Neighbour }) {
  const { text, file, line } = statement;
  const note =
    'likeness' in statement
      ? `${statement.id}, ${statement.status}${statement.reason ? `: ${statement.reason}` : ''}`
      : `${file.split('/').at(-1)}:${line}`;

  return (
    <p>
      {text}&ensp;<small class="source">{note}</small>
    </p>
  );
}

function Decided({ ideas, plans }: { ideas: readonly Idea[]; plans: Plans }) {
  const [most, setMost] = useState(DECIDED_SHOWN);
  if (ideas.length === 0) return null;

  return (
    <Card title="Decided">
      <ul class="divided">
        {ideas
          .slice(-most)
          .reverse()
          .map((idea) => (
            <li key={idea.id} class="run">
              <div class="entry">
                <div class="row">
                  <Status is={idea.status} /> {idea.text}
                </div>
                <small>{decisionOf(idea)}</small>
              </div>
              <Decide idea={idea} among={idea.status} plans={plans} />
            </li>
          ))}
      </ul>
      {ideas.length > most && (
        <button type="button" class="plain" onClick={() => setMost(most + DECIDED_SHOWN)}>
          Show older ones
        </button>
      )}
    </Card>
  );
}

function decisionOf({ id, decision }: Idea): string {
  const { by, date, item, until, reason } = decision ?? {};
  return [id, by, date, item && `now ${item}`, until && `until ${until}`, reason].filter(Boolean).join(' · ');
}
