import { entryIn } from '../../base/collections.js';
import { backlogRows, cellOf, unreadRows } from '../artifacts/backlog.js';
import { Decisions, proseOf } from '../artifacts/decisions.js';
import { type Document, NAMES } from '../artifacts/document.js';
import { idsIn, looseForm, resolverOf, typeOf, withoutWords } from '../artifacts/ids.js';
import { isFinal } from '../artifacts/statuses.js';
import { totalsIn } from '../artifacts/totals.js';
import { linesOutsideCode } from '../markdown/outline.js';
import type { Board } from '../work/board.js';
import { displacedFiles, groupedById } from '../work/collisions.js';
import { bodyOf, sourceIn } from '../work/item-text.js';
import { writtenStatus } from '../work/written-status.js';
import { error, type Finding, warning } from './finding.js';

/** What is wrong in the files themselves. */
export function treeFindings(board: Board): Finding[] {
  const rules = [
    brokenFiles,
    rowsNotRead,
    duplicateIds,
    importedTwice,
    brokenReferences,
    dependencyCycles,
    missingFiles,
    missingRows,
    unknownStatuses,
    staleTotals,
    supersededDecisions,
    unacceptedItems,
  ];
  return rules.flatMap((rule) => rule(board));
}

function brokenFiles({ tree }: Board): Finding[] {
  return tree.documents.flatMap(({ file, fault }) =>
    fault ? [error('broken-file', '', { file, ...fault }, fault.message)] : [],
  );
}

function rowsNotRead({ tree }: Board): Finding[] {
  return tree
    .all('backlog')
    .flatMap(({ file, outline }) =>
      unreadRows(outline).map(({ line, message }) => warning('unread-row', '', { file, line }, message)),
    );
}

function duplicateIds(board: Board): Finding[] {
  const displaced = displacedFiles(board);
  const offline = displaced.map(({ id, settledAs, document }) => {
    const message = `${id} was chosen offline and someone else has it. Run formicary pulse renumber to make this file ${settledAs}.`;
    return error('duplicate-id', id, placeOf(document), message);
  });

  const rows = groupedById(
    board.entries.filter(({ backlog }) => backlog).map((entry) => board.listing(entry)),
  );
  const inRows = [...rows].flatMap(([id, [first, ...later]]) =>
    later.map((row) => {
      const remedy = row.title === first?.title ? 'Remove one.' : 'Run formicary pulse renumber.';
      return error(
        'duplicate-id',
        id,
        row,
        `${id} has two rows; the other is on line ${first?.line}. ${remedy}`,
      );
    }),
  );

  const files = board.tree
    .all('spec', 'adr', 'idea')
    .filter((file) => !displaced.some(({ document }) => document === file));
  const inFiles = [...groupedById(files)].flatMap(([id, [first, ...later]]) =>
    later.map((file) =>
      error(
        'duplicate-id',
        id,
        placeOf(file),
        `${id} is also the id of ${first?.file}. Run formicary pulse renumber.`,
      ),
    ),
  );
  return [...offline, ...inRows, ...inFiles];
}

/** Clones that share no journal can each import a record, and then merge their files. */
function importedTwice(board: Board): Finding[] {
  const firsts = new Map<string, string>();

  return board.distinct.flatMap((entry) => {
    const source = sourceIn(bodyOf(entry.document?.text ?? ''));
    const item = board.listing(entry);
    if (!source || item.status === 'dropped') return [];

    const first = entryIn(firsts, `${source}\n${item.title}`, () => item.id);
    const message = `${item.id} and ${first} both come from ${source}. Drop one with formicary pulse set ${item.id} status dropped.`;
    return first === item.id ? [] : [error('imported-twice', item.id, item, message)];
  });
}

/** Logs, ideas and statuses are records of their day, and may name what has gone. Imported text names its source's ids. */
function brokenReferences(board: Board): Finding[] {
  const known = new Set(
    board.knownIds().flatMap((id) => [looseForm(id), looseForm(id.replace(/-[A-Z]\w*$/, ''))]),
  );
  const documents = board.tree.all('backlog', 'roadmap', 'spec', 'adr', 'arc42', 'architect-handoff', 'plan');

  return documents.flatMap((document) => {
    if (sourceIn(bodyOf(document.text))) return [];

    const missing = linesOutsideCode(document.outline).flatMap(({ text, number }) =>
      idsIn(text.replace(/https?:\/\/\S+/g, ''))
        .filter((id) => !known.has(looseForm(id)) && !known.has(looseForm(withoutWords(id))))
        .map((id) => ({ id, file: document.file, line: number })),
    );
    const citer = (line: number) =>
      board.entries.find((entry) => entry.backlog === document && entry.row?.line === line)?.id ??
      document.id ??
      'This line';
    return missing.map((place) =>
      error(
        'broken-reference',
        place.id,
        place,
        `${citer(place.line)} cites ${place.id}, which does not exist.`,
      ),
    );
  });
}

function dependencyCycles(board: Board): Finding[] {
  const findings: Finding[] = [];
  const visited = new Set<string>();

  // A stack of our own, because a chain of dependencies can be deeper than the call stack.
  for (const start of board.entries) {
    const path = visited.has(start.id) ? [] : [{ entry: start, left: board.dependenciesOf(start) }];
    visited.add(start.id);

    for (let step = path.at(-1); step; step = path.at(-1)) {
      const id = step.left.pop();
      const next = id === undefined ? undefined : board.find(id);
      if (id === undefined) path.pop();
      if (!next) continue;

      if (!visited.has(next.id)) {
        visited.add(next.id);
        path.push({ entry: next, left: board.dependenciesOf(next) });
      } else if (path.some(({ entry }) => entry.id === next.id)) {
        const ids = path.map(({ entry }) => entry.id);
        const cycle = [...ids.slice(ids.indexOf(next.id)), next.id].join(' → ');
        findings.push(
          error('dependency-cycle', next.id, board.listing(next), `These wait for one another: ${cycle}.`),
        );
      }
    }
  }
  return findings;
}

/** An item is also described by its idea or its entry in the bug log, and its file may still be on a branch. */
function missingFiles(board: Board): Finding[] {
  const described = new Set([
    ...board.tree.all('idea', 'bugs').flatMap((document) => idsIn(proseOf(document))),
    ...board.events.flatMap((event) =>
      event.kind === 'add' && (event.idea || !event.file) ? [event.id] : [],
    ),
  ]);
  const added = new Set(board.events.flatMap((event) => (event.kind === 'add' ? [event.id] : [])));

  return board.distinct
    .filter((entry) => entry.row && !entry.document && !described.has(entry.id))
    .map((entry) => board.listing(entry))
    .filter(({ id, status }) => !added.has(id) || status === 'done')
    .map((item) =>
      error(
        'missing-file',
        item.id,
        item,
        `${item.id} has no file. Start one with formicary pulse spec ${item.id}.`,
      ),
    );
}

function missingRows(board: Board): Finding[] {
  const backlogs = board.tree.all('backlog');
  const listed = new Set(board.entries.map(({ document }) => document));
  const mentioned = resolverOf(backlogs.flatMap((backlog) => idsIn(proseOf(backlog))));
  const inBugLog = new Set(
    board.tree.all('bugs').flatMap(({ outline }) => backlogRows(outline).map(({ id }) => id)),
  );

  return board.tree
    .all('spec')
    .filter((spec) => backlogs.length > 0 && !listed.has(spec))
    .filter(
      ({ id = '' }) => !board.find(id) && !inBugLog.has(id) && !(typeOf(id) === 'epic' && mentioned(id)),
    )
    .map((spec) =>
      error('missing-row', spec.id ?? '', placeOf(spec), `${spec.id} has a file and is not in the backlog.`),
    );
}

function unknownStatuses({ entries, tree }: Board): Finding[] {
  const inRows = entries.flatMap(({ id, row, backlog, changes }) =>
    row?.status === 'unknown' && !changes.status
      ? [{ id, word: cellOf(row, 'status'), file: backlog?.file, line: row.line }]
      : [],
  );
  const inFiles = tree.all('spec', 'adr').flatMap((document) => {
    const field = document.field(...NAMES.status);
    return field?.value && document.status === 'unknown'
      ? [{ id: document.id ?? '', word: field.value, file: document.file, line: field.line }]
      : [];
  });

  return [...inRows, ...inFiles].map((found) =>
    error(
      'unknown-status',
      found.id,
      found,
      `${found.id} has the unknown status "${found.word}". Start it with a word such as planned, in progress or done.`,
    ),
  );
}

function staleTotals({ tree }: Board): Finding[] {
  return tree.all('backlog').flatMap(({ file, outline }) =>
    totalsIn(outline)
      .filter(({ isOverall, stated, actual }) => isOverall && stated !== actual)
      .map(({ line, stated, actual }) =>
        error('stale-total', '', { file, line }, `The total says ${stated}, and there are ${actual} items.`),
      ),
  );
}

/** Finished work relied on what was decided at the time. */
function supersededDecisions(board: Board): Finding[] {
  const decisions = new Decisions(board.tree);
  const open = board.entries.filter((entry) => typeOf(entry.id) !== 'adr' && !isFinal(writtenStatus(entry)));
  const linesIn = (document: Document | undefined) =>
    document ? linesOutsideCode(document.outline).map((line) => ({ ...line, file: document.file })) : [];

  const citers = [
    ...open.map(({ id, row, backlog, document }) => ({
      name: id,
      lines: [...linesIn(document), ...(row ? [{ ...row.row.line, file: backlog?.file }] : [])],
    })),
    ...board.tree.all('plan').map((plan) => ({ name: 'The plan', lines: linesIn(plan) })),
  ];

  return citers.flatMap(({ name, lines }) =>
    lines
      .filter(({ text }) => !/supersed|replac|ersetz|abgelöst/i.test(text))
      .flatMap(({ text, file, number }) =>
        decisions
          .citedIn(text)
          .filter((record) => decisions.isSuperseded(record))
          .map((record) => {
            const successor = decisions.successorOf(record)?.id;
            const message = `${name} relies on ${record.id}, which is superseded${successor ? ` by ${successor}` : ''}.`;
            return error('superseded-decision', `${name} ${record.id}`, { file, line: number }, message);
          }),
      ),
  );
}

function unacceptedItems(board: Board): Finding[] {
  return board.entries
    .filter(({ id, row }) => row && !board.isAccepted(id))
    .map((entry) => board.listing(entry))
    .map((item) =>
      error(
        'not-accepted',
        item.id,
        item,
        `Nobody accepted ${item.id}. A person can, with formicary pulse accept ${item.id}.`,
      ),
    );
}

function placeOf({ file, titleLine }: Document): { file: string; line: number } {
  return { file, line: titleLine };
}
