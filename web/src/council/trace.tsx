import { useState } from 'preact/hooks';
import type { DeliberationEvent } from '../../../src/council/deliberation/events.js';
import type { Deliberation } from '../../../src/council/deliberation/state.js';
import type { Verification } from '../../../src/council/evidence/verify.js';
import { hasCode } from '../data/errors.js';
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
  const [withBookkeeping, setWithBookkeeping] = useState(false);
  const verification = useVerification(state.task.id, events.length);
  const result = verification.data;

  return (
    <>
      <Loaded from={verification}>{(found) => <Verdict result={found} />}</Loaded>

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
        <EventList
          events={events}
          withBookkeeping={withBookkeeping}
          faulty={result?.ok === false ? result.event : undefined}
          sealed={result?.ok ? result.events : undefined}
        />
      </Card>
    </>
  );
}

/** What can still be said of a task whose events make no sense. */
export function Damaged({ taskId }: { taskId: string }) {
  return (
    <>
      <p>Its stored record may be damaged. The other tasks are not affected.</p>
      <Loaded from={useVerification(taskId, 0)}>{(found) => !found?.ok && <Verdict result={found} />}</Loaded>
    </>
  );
}

/** Null where there is no seal. Only the seals say so: events that were tampered with could say anything. */
function useVerification(taskId: string, events: number) {
  const { api } = useSession();
  const unlessUnsealed = (error: unknown) => (hasCode(error, 'not_sealed') ? null : Promise.reject(error));

  return useLoad(() => api.verify({ taskId }).catch(unlessUnsealed), [taskId, events]);
}

function Verdict({ result }: { result: Verification | null }) {
  if (!result) {
    return (
      <Notice tone="quiet" icon="seal">
        Nothing is sealed yet. The record is sealed when the task comes to rest.
      </Notice>
    );
  }
  if (!result.ok) {
    return (
      <Notice tone="bad">
        <b>The record does not match its seal.</b> {result.problem}
      </Notice>
    );
  }

  return (
    <Notice tone={result.unsealed ? 'warn' : 'good'} icon="seal">
      {result.unsealed ? (
        <>
          <b>No seal covers the last {counted(result.unsealed, 'event')}.</b> Only the first {result.events}{' '}
          match the signed seal.
        </>
      ) : (
        <>
          <b>Verified.</b> The server checked all {counted(result.events, 'event')} against the signed seal.
        </>
      )}
      <p class="muted">
        Their fingerprint (Merkle root) is <code>{result.root}</code>
      </p>
      <Exports taskId={result.taskId} />
    </Notice>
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
