import { dollars } from '../../../src/base/phrases.js';
import { useSession } from '../data/session.js';
import { Badge, Bar } from '../parts/badge.js';
import { FormDialog, useDialog } from '../parts/dialog.js';
import { type Entries, Field } from '../parts/form.js';
import { Icon } from '../parts/icon.js';
import { Inline } from '../parts/long-text.js';
import { Notice } from '../parts/states.js';
import { Time } from '../parts/time.js';
import { hrefOf } from '../shell/address.js';
import { useWork, type WorkState } from './work-state.js';

type Watcher = WorkState['watcher'];

/** What the agents have spent against the cap, and the controls that start and stop them. */
export function Spending({ watcher, items }: WorkState) {
  const { mayOperate } = useSession();
  const show = useDialog();
  const { cap, isRunning, problem, isAtCap } = watcher;

  const total = items.reduce((sum, { spentUsd = 0 }) => sum + spentUsd, 0);
  const isPartial = items.some(({ agent, spentUsd }) => agent && spentUsd === undefined);

  return (
    <section class="card spending" aria-label="Spending">
      <div class="entry">
        <p class="row">
          {cap ? (
            <span>
              {!cap.isCostKnown && 'At least '}
              <b class="amount">{dollars(cap.spentUsd)}</b> spent of a cap of {dollars(cap.maxUsd)}
            </span>
          ) : (
            <b class="amount">No cap is set</b>
          )}
          {isAtCap ? (
            <Badge tone="warn">the next item needs a higher cap</Badge>
          ) : (
            <Badge tone={isRunning ? 'live' : 'quiet'}>{isRunning ? 'taking work' : 'not taking work'}</Badge>
          )}
        </p>
        {cap && <Bar share={cap.spentUsd / cap.maxUsd} />}
        <small>
          {cap ? (
            <>
              Started <Time at={cap.since} />
              {cap.by && `, with a cap set by ${cap.by}`}.
            </>
          ) : (
            'This server spends nothing on items until an operator sets a cap.'
          )}{' '}
          {total > 0 && (
            <a href={hrefOf('agents')}>
              All work so far: {isPartial && 'at least '}
              {dollars(total)}
            </a>
          )}
        </small>
      </div>

      {mayOperate && (
        <div class="actions">
          <button
            type="button"
            class={isRunning && !isAtCap ? undefined : 'primary'}
            onClick={() => show(<SetCap watcher={watcher} />)}
          >
            {!isRunning && <Icon name="play" />}
            {isRunning ? 'Raise the cap' : 'Start the agents'}
          </button>
          {cap && (
            <button type="button" onClick={() => show(<Stop isRunning={isRunning} />)}>
              <Icon name="pause" /> {isRunning ? 'Stop' : 'End the cap'}
            </button>
          )}
        </div>
      )}
      {problem && (
        <Notice tone="warn">
          <p class="prose">
            <Inline text={problem} />
          </p>
        </Notice>
      )}
    </section>
  );
}

/** For an item that waits in the queue: says why, if it is not taken. */
export function Unattended({ id }: { id: string }) {
  const { mayOperate } = useSession();
  const show = useDialog();
  const watcher = useWork().data?.watcher;
  if (!watcher) return null;

  const why = watcher.waiting.find((wait) => wait.id === id)?.why;

  return (
    <p>
      {!watcher.isRunning && 'This server is not taking work. '}
      {why && `It cannot start, as ${why}. `}
      {mayOperate && (!watcher.isRunning || watcher.isAtCap) && (
        <button type="button" class="link" onClick={() => show(<SetCap watcher={watcher} />)}>
          {watcher.isRunning ? 'Raise the cap' : 'Start the agents'}
        </button>
      )}
    </p>
  );
}

function SetCap({ watcher: { cap, isRunning, revision } }: { watcher: Watcher }) {
  const { api } = useSession();

  async function send({ number }: Entries, idempotencyKey: string) {
    const maxUsd = number('cap') ?? 0;
    await api.setCap({ maxUsd, revision }, { idempotencyKey });
    return `The cap is ${dollars(maxUsd)}.`;
  }

  return (
    <FormDialog
      title={isRunning ? 'Raise the cap' : 'Start the agents'}
      verb={isRunning ? 'Raise' : 'Start'}
      onSubmit={send}
    >
      <p>
        The agents take ready items and replies, the most urgent first, and pause when the next attempt might
        pass the cap.
        {cap && ` The ${dollars(cap.spentUsd)} spent so far counts towards it.`}
      </p>
      <Field label="Cap in dollars">
        <input
          name="cap"
          type="number"
          min={isRunning ? cap?.maxUsd : 0.01}
          step="any"
          defaultValue={cap?.maxUsd}
          required
        />
      </Field>
    </FormDialog>
  );
}

function Stop({ isRunning }: Pick<Watcher, 'isRunning'>) {
  const { api } = useSession();

  async function send() {
    await api.stopWatcher();
    return isRunning ? 'The agents have stopped.' : 'The cap has ended.';
  }

  return (
    <FormDialog
      title={isRunning ? 'Stop the agents' : 'End the cap'}
      verb={isRunning ? 'Stop them' : 'End it'}
      isDestructive
      onSubmit={send}
    >
      <p>
        {isRunning && 'Running agents are stopped, and their edits are kept for the next start. '}The cap
        ends, and the next one counts from zero.
      </p>
    </FormDialog>
  );
}
