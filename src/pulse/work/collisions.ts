import { entryIn } from '../../base/collections.js';
import type { BacklogRow } from '../artifacts/backlog.js';
import type { Document } from '../artifacts/document.js';
import { isMint } from '../journal/settle.js';
import type { Workspace } from '../workspace.js';
import type { Board } from './board.js';

/** A file, a row or both that must give up their id. */
export interface Collision {
  id: string;
  document?: Document;
  row?: BacklogRow;
  backlog?: Document;
  /** The file that keeps the id, if this tree has it. */
  keeper?: Document;
  /** The id that the journal has already given it. */
  settledAs?: string;
  /** Nothing else has the id, so every mention means this. */
  isOnlyHolder?: boolean;
}

/** The files that bear an id which the journal gave to someone else. */
export function displacedFiles({ tree, events }: Board): (Collision & { document: Document })[] {
  const documents = tree.all('spec', 'adr');

  return events.filter(isMint).flatMap(({ id, was, file }) => {
    const document = was && documents.find((each) => each.file === file);
    if (!was || !document) return [];
    return [
      {
        id: was,
        document,
        settledAs: id,
        keeper: documents.find((each) => each.id === was && each !== document),
      },
    ];
  });
}

export async function collisionsOn(workspace: Workspace, board: Board): Promise<Collision[]> {
  const displaced = displacedFiles(board);
  const documents = board.tree
    .all('spec', 'adr')
    .filter((each) => !displaced.some(({ document }) => document === each));
  const rows = board.entries.filter(({ row }) => row);
  const collisions: Collision[] = [...displaced];

  const rowsById = groupedById(rows);
  const documentsById = groupedById(documents);
  for (const id of new Set([...rowsById.keys(), ...documentsById.keys()])) {
    const [first, ...later] = rowsById.get(id) ?? [];
    // Two rows with one title are one item written twice, which no new id would mend.
    const otherRows = later.filter(({ row }) => row?.title !== first?.row?.title);
    const files = documentsById.get(id) ?? [];
    const paired = otherRows.map(({ row, backlog }) => ({
      row,
      backlog,
      document: files.find(({ title }) => title === row?.title),
    }));

    const rest = files.filter((file) => !paired.some(({ document }) => document === file));
    const [keeper, ...others] =
      rest.length > 1 ? await oldestFirst(workspace, rest, first?.row?.title) : rest;
    const unpaired = paired.filter(({ document }) => !document);
    for (const each of unpaired) each.document = others.shift();

    collisions.push(
      ...[...paired, ...others.map((document) => ({ document }))].map((each) => ({ id, keeper, ...each })),
    );
  }
  return collisions;
}

export function groupedById<Thing extends { id?: string }>(things: readonly Thing[]): Map<string, Thing[]> {
  const groups = new Map<string, Thing[]>();
  for (const thing of things) {
    if (thing.id) entryIn(groups, thing.id, () => []).push(thing);
  }
  return groups;
}

/** The file that the backlog names comes first, and then the one that reached this branch earlier. */
async function oldestFirst(
  { contextGit }: Workspace,
  documents: Document[],
  title?: string,
): Promise<Document[]> {
  const log = ['log', '--first-parent', '--reverse', '--diff-filter=A', '--name-only', '--format=', '--'];
  const added = (await contextGit?.lines(...log, ...documents.map(({ path }) => path))) ?? [];

  const rank = (document: Document) => {
    const position = added.findIndex((file) => document.path.endsWith(file));
    return document.title === title ? -1 : position < 0 ? added.length : position;
  };
  return documents.toSorted((a, b) => rank(a) - rank(b));
}
