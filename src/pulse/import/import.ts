import type { Board } from '../work/board.js';
import { bodyPrint } from '../work/item-text.js';
import { type Recorded, readBoard, record } from '../work/record.js';
import { requirePerson, type Workspace } from '../workspace.js';
import { counterpartsOn } from './counterparts.js';
import { bodyFor, type Incoming, type Reading, titleFor } from './incoming.js';
import { type Imported, merge } from './merge.js';

/** Brings what was read into the backlog, as one step among all clones. */
export async function importReading(
  workspace: Workspace,
  reading: Reading,
  { dryRun = false } = {},
): Promise<Recorded<Imported>> {
  // Even a draft's text, once accepted, would change an item.
  const isHarmless = ({ becomes, whyNotTrusted }: Incoming) => becomes === 'idea' && whyNotTrusted;
  if (!dryRun && !reading.records.every(isHarmless)) requirePerson(workspace, 'import work');

  const isGuarded = reading.records.some(({ whyNotTrusted }) => whyNotTrusted);
  if (dryRun || isGuarded) await workspace.journal.refresh();
  const doubts = isGuarded ? await doubtsAbout(reading.records, await readBoard(workspace)) : new Map();

  if (dryRun) return { ...merge(await readBoard(workspace), reading, doubts).result, confirmed: true };
  return record(workspace, (board) => merge(board, reading, doubts), { needsBacklog: false });
}

/** Asks only about text that would become work, or change work, since each question is a request. */
async function doubtsAbout(records: Incoming[], board: Board): Promise<Map<string, string | undefined>> {
  const counterparts = counterpartsOn(board);
  const doubts = new Map<string, string | undefined>();

  for (const incoming of records) {
    const here = counterparts.of(incoming);
    const isChanged = () =>
      here?.last?.body !== bodyPrint(bodyFor(incoming)) || here.last.facts.title !== titleFor(incoming);

    const matters =
      here?.kind === 'item' ? incoming.becomes !== 'nothing' && isChanged() : incoming.becomes === 'task';
    if (matters) doubts.set(incoming.key, await incoming.whyNotTrusted?.());
  }
  return doubts;
}
