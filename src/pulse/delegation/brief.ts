import { sumOf } from '../../base/collections.js';
import { criteriaOf } from '../artifacts/criteria.js';
import { Decisions } from '../artifacts/decisions.js';
import { exclusionsIn } from '../artifacts/direction.js';
import { isInForce } from '../artifacts/statuses.js';
import type { PulseSettings } from '../settings.js';
import type { Board } from '../work/board.js';
import { backgroundOf, epicOf, factsOf, textOf } from '../work/context.js';

const MAX_CHARACTERS = 59_000;
const CUT_MARK = '\n[cut to fit: the file has the rest]';

/** The item comes first, and takes at most this share if there is more than fits. */
const OWN_SHARE = 2 / 3;

/** All that an item's result is judged by. A change may break a decision that its item does not cite, so all are there. */
export function briefOf(board: Board, settings: PulseSettings, mention: string): string {
  const entry = board.get(mention);
  const item = board.item(entry);
  const { document } = entry;

  // The criteria are listed before the text, which may be cut.
  const own = [
    [`# ${item.id}: ${item.title}`, ...factsOf(board, entry)].join('\n'),
    ...section('## Criteria that tests must name', listed(document ? criteriaOf(document) : [])),
    ...section(`## Specification (${document?.file})`, document ? [textOf(document)] : []),
  ].join('\n\n');

  const decisions = new Decisions(board.tree);
  const cited = new Set(decisions.citedIn(own));
  const inForce = decisions.all
    .filter((record) => isInForce(record.status) && !decisions.isSuperseded(record))
    .sort((a, b) => Number(cited.has(b)) - Number(cited.has(a)));
  const epic = epicOf(board, item);
  const background = backgroundOf(board, { ...settings, test: undefined }, item.id);

  const others = [
    ...section('## Do not build', listed(exclusionsIn(board.tree))),
    ...inForce.map(
      (record) => `## In force: ${record.id} ${record.title} (${record.file})\n${textOf(record)}`,
    ),
    ...background.flatMap(({ title, lines }) => section(title, lines)),
    ...section(`## Epic (${epic?.file})`, epic ? [textOf(epic)] : []),
  ];

  const needed = sumOf(others, ({ length }) => length + 2);
  const first = cutTo(own, Math.max(MAX_CHARACTERS - needed, Math.floor(MAX_CHARACTERS * OWN_SHARE)));
  const most = fairShare(others, MAX_CHARACTERS - first.length);
  return cutTo([first, ...others.map((text) => cutTo(text, most))].join('\n\n'), MAX_CHARACTERS);
}

function section(title: string, lines: readonly string[]): string[] {
  return lines.some(Boolean) ? [[title, ...lines].join('\n')] : [];
}

function listed(statements: readonly { text: string }[]): string[] {
  return statements.map(({ text }) => `- ${text}`);
}

/** The length to which the longest texts must be cut, so that all fit and the short ones stay whole. */
function fairShare(texts: readonly string[], room: number): number {
  const lengths = texts.map(({ length }) => length).sort((a, b) => a - b);
  let left = room - 2 * texts.length;

  for (const [index, length] of lengths.entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return share;
    left -= length;
  }
  return room;
}

/** The heading always stays. */
function cutTo(text: string, length: number): string {
  if (text.length <= length) return text;

  const kept = Math.max(length - CUT_MARK.length, Math.min(text.indexOf('\n'), 200));
  return text.slice(0, kept).replace(/[\uD800-\uDBFF]$/, '') + CUT_MARK;
}
