import { useState } from 'preact/hooks';
import type { DeliberationEvent } from '../../../src/council/deliberation/events.js';
import type { Deliberation } from '../../../src/council/deliberation/state.js';
import { useSession } from '../data/session.js';
import { useAction } from '../data/use-action.js';
import { useLoad } from '../data/use-load.js';
import { Icon } from '../parts/icon.js';
import { Card } from '../parts/layout.js';
import { Failure, Loaded, Notice } from '../parts/states.js';
import { counted } from '../parts/words.js';
import { EventList } from './event-list.js';

const FORMATS = [
  { format: 'json', name: 'JSON', ending: 'json' },
  { format: 'csv', name: 'CSV', ending: 'csv' },
  { format: 'otel', name: 'OpenTelemetry', ending: 'otel.json' },
] as const;

export function Trace({ state, events }: { state: Deliberation; events: readonly DeliberationEvent[] }) {
  const { api } = useSession();
  const [withBookkeeping, setWithBookkeeping] = useState(false);
  const { archived, task } = state;

  const verification = useLoad(
    async () => (archived ? api.verify({ taskId: task.id }) : null),
    [archived && events.length],
  );
  const faulty = verification.data?.ok === false ? verification.data.event : undefined;

  return (
    <>
      <Loaded from={verification}>
        {(result) => {
          if (!result)
            return (
              <Notice tone="quiet" icon="seal">
                The record is sealed when the task comes to rest.
              </Notice>
            );
          if (!result.ok) {
            return (
              <Notice tone="bad">
                <b>The record does not match its seal.</b> {result.problem}
              </Notice>
            );
          }

          return (
            <Notice tone="good" icon="seal">
              <b>Verified.</b> The server checked all {counted(result.events, 'event')} against the signed
              seal.
              <p class="muted">
                Merkle root <code>{result.root}</code>
              </p>
              <Exports taskId={task.id} />
            </Notice>
          );
        }}
      </Loaded>

      <Card
        title="Events"
        aside={
          <label class="choice">
            <input
              type="checkbox"
              checked={withBookkeeping}
              onChange={() => setWithBookkeeping(!withBookkeeping)}
            />{' '}
            With bookkeeping
          </label>
        }
      >
        <EventList events={events} withBookkeeping={withBookkeeping} faulty={faulty} />
      </Card>
    </>
  );
}

function Exports({ taskId }: { taskId: string }) {
  const { api } = useSession();
  const action = useAction();

  const download = (name: string, read: () => Promise<string>) =>
    action.run(async () => {
      const href = URL.createObjectURL(new Blob([await read()], { type: 'application/octet-stream' }));
      Object.assign(document.createElement('a'), { href, download: name }).click();
      URL.revokeObjectURL(href);
      return `Saved ${name}.`;
    });

  return (
    <div class="stack exports">
      <div class="actions">
        {FORMATS.map(({ format, name, ending }) => (
          <button
            key={format}
            type="button"
            onClick={() => download(`${taskId}.${ending}`, () => api.evidence({ taskId, format }))}
          >
            <Icon name="download" /> {name}
          </button>
        ))}
        <button
          type="button"
          onClick={() => download('formicary.pem', async () => (await api.publicKey()).pem)}
        >
          <Icon name="download" /> Public key
        </button>
        <small>
          <code>formicary verify</code> checks an export offline.
        </small>
      </div>
      <Failure error={action.error} />
    </div>
  );
}
