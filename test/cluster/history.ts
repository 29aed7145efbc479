import { keyOf } from '../../src/council/ledger/entries.js';
import { Records } from '../../src/council/records.js';

/** All that a council's store holds, the audit of its evidence chain, and the tasks that trails have learned. */
export async function readHistory(store, trails) {
  const traces = new Map();
  const feed = await store.feedSince(0, 10_000_000);
  for (const { taskId, event } of feed) traces.set(taskId, [...(traces.get(taskId) ?? []), event]);

  return {
    traces,
    ledger: await store.ledgerSince(0),
    sealed: (await store.sealsSince(0, 10_000_000)).map(({ taskId }) => taskId),
    taught: (await trails.log({ limit: 100_000 })).map(({ task }) => task),
    audit: await new Records(store, Date.now).audit(),
  };
}

/** What is wrong with a history of tasks that each have one subtask, and that all should commit. */
export function violationsIn({ traces, ledger, sealed, taught, audit }, acknowledged) {
  const violations = acknowledged.filter((id) => !traces.has(id)).map((id) => `${id} is lost`);

  for (const [id, events] of traces) {
    const counts = {
      opened: events.filter(({ type }) => type === 'opened').length,
      committed: events.filter(({ type }) => type === 'committed').length,
      'learned from': ledger.filter((entry) => entry.taskId === id && entry.quality === 1).length,
      'taught to trails': taught.filter((description) => description === id).length,
      sealed: sealed.filter((taskId) => taskId === id).length,
    };
    for (const [what, count] of Object.entries(counts)) {
      if (count !== 1) violations.push(`${id} was ${what} ${count} times`);
    }
  }

  if (new Set(ledger.map(keyOf)).size < ledger.length) violations.push('the ledger repeats an entry');
  if (!audit.ok) violations.push(audit.problem);
  return violations;
}

export function longestGap(times) {
  return times.reduce((longest, time, index) => Math.max(longest, time - (times[index - 1] ?? time)), 0);
}
