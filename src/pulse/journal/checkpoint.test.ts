import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Tree } from '../artifacts/tree.js';
import { NO_HISTORY, openReviews } from '../main/history.js';
import { Board } from '../work/board.js';
import { shortened } from './checkpoint.js';

const START = Date.UTC(2026, 0, 1);
const BACKLOG = '| ID | Title | Status |\n|-|-|-|\n| BL-1 | One | Ready |\n| BL-2 | Two | Done |\n';

const { constant, constantFrom, record } = fc;
const id = constantFrom('BL-1', 'BL-2', 'BL-3');
const place = constantFrom('here', 'there');
const facts = record(
  { status: constantFrom('ready', 'in review', 'done', 'blocked'), priority: constantFrom('P1', 'P2') },
  { requiredKeys: [] },
);
const change = fc.oneof(
  record({ kind: constant('claim'), id, place, files: constant([]), leaseMs: constantFrom(1500, 9000) }),
  record({ kind: constant('renew'), id }),
  record({ kind: constant('release'), id, force: fc.boolean() }),
  record({
    kind: constant('set'),
    id,
    facts,
    wasOpen: fc.boolean(),
    landed: constantFrom(undefined, 'a', 'b'),
  }),
  record({
    kind: constant('standing'),
    id,
    state: constantFrom('asking', 'dropped', 'resumed'),
    text: constant('?'),
  }),
  record({
    kind: constant('add'),
    id: constant('BL-3'),
    facts: constant({ title: 'Three', status: 'ready' }),
  }),
  record({ kind: constant('handoff'), item: id }),
  record({ kind: constant('status') }),
);

function seenIn(log, syncedThrough, now) {
  const tree = new Tree('/nowhere', new Map([['_devprocess/backlog.md', BACKLOG]]));
  const board = new Board({
    tree,
    syncState: { accepted: [], syncedThrough },
    log,
    history: NO_HISTORY,
    now,
  });
  const landed = log.events.flatMap((event) => (event.landed ? [`${event.id} ${event.landed}`] : []));

  return [board.items(), board.leases, board.reports, openReviews(log.events), new Set(landed)];
}

test('checkpoints at any two places change no item, holder or review, wherever the last sync was', () => {
  const history = fc.array(fc.tuple(change, constantFrom('ana', 'ben')), { maxLength: 40, size: 'max' });

  fc.assert(
    fc.property(history, fc.nat(20), fc.nat(20), fc.nat(40), (changes, first, more, synced) => {
      const events = changes.map(([each, by], index) => {
        return { ...each, by, nonce: `n${index}`, at: new Date(START + index * 1000).toISOString() };
      });
      const followedBy = (log, from, to) => ({ ...log, events: [...log.events, ...events.slice(from, to)] });
      const once = shortened({ events: events.slice(0, first) });
      const twice = shortened(followedBy(once, first, first + more));
      const now = START + events.length * 1000;

      expect(seenIn(followedBy(twice, first + more), events[synced]?.nonce, now)).toEqual(
        seenIn({ events }, events[synced]?.nonce, now),
      );
    }),
    { seed: 1, numRuns: 400 },
  );
});
