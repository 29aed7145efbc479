import type { ItemReview } from '../../../src/app/work/shapes.js';
import { keepDraft, randomKey, readDraft, useDraft } from '../data/drafts.js';
import { useSession } from '../data/session.js';
import { useAction } from '../data/use-action.js';
import { sendOnCtrlEnter } from '../parts/form.js';
import { Failure } from '../parts/states.js';
import { counted } from '../parts/words.js';
import { type Comments, nameOf, replyOf, written } from './comments.js';

const PROMPTS: Partial<Record<ItemReview['state'], string>> = {
  asking: 'Answer the question',
  'in review': 'Ask for changes',
  stuck: 'Say what to try next',
  dropped: 'Say why it should be taken up again',
};

/** One reply does it all: the text, and with it every comment on a line. */
export function Reply({ item: { id, state, revision }, comments }: { item: ItemReview; comments: Comments }) {
  const { api } = useSession();
  const action = useAction();
  const [text, setText] = useDraft(`reply\n${id}`, '');

  const pending = written(comments.all);
  const whole = replyOf(text, pending);

  async function send() {
    // The same words get the same key, so trying again after a lost answer makes one reply.
    const name = `sent\n${id}`;
    const tried = readDraft<{ whole: string; key: string }>(name);
    const key = tried?.whole === whole ? tried.key : randomKey();

    keepDraft(name, { whole, key });
    await api.reply({ id, revision, text: whole, key });
    keepDraft(name, undefined);

    setText('');
    comments.clear();
    return 'Your reply is queued for the agent.';
  }

  return (
    <form
      class="card reply"
      aria-label="Reply"
      onKeyDown={sendOnCtrlEnter}
      onSubmit={(event) => {
        event.preventDefault();
        action.run(send);
      }}
    >
      <Failure error={action.error} />
      {pending.length > 0 && (
        <details class="more">
          <summary>{counted(pending.length, 'comment')} on lines will go with it</summary>
          <ul class="pending">
            {pending.map((comment) => (
              <li key={nameOf(comment) + comment.code} class="row">
                <code>{nameOf(comment)}</code> {comment.text}
                <button
                  type="button"
                  class="plain push"
                  aria-label={`Remove the comment on ${nameOf(comment)}`}
                  onClick={() => comments.write(comment)}
                >
                  Remove
                </button>
              </li>
            ))}
          </ul>
        </details>
      )}
      <div class="one-line">
        <textarea
          rows={1}
          aria-label="Your reply"
          placeholder={PROMPTS[state] ?? 'Add something for the next attempt'}
          required={pending.length === 0}
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
        />
        <button type="submit" class={whole ? 'primary' : undefined} aria-disabled={action.isBusy}>
          Send
        </button>
      </div>
    </form>
  );
}
