import { isDeepStrictEqual } from 'node:util';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import { messageOf } from '../../base/errors.js';
import { jsonIn } from '../../base/json.js';
import { canonicalJson } from './merkle.js';
import { EVENT_ATTRIBUTE, SEAL_ATTRIBUTE, toSpans } from './spans.js';
import { EVIDENCE_FORMAT, type EvidenceFile, type Verification, verifyEvidence } from './verify.js';

export const exportFormats = ['json', 'csv', 'otel'] as const;
export type ExportFormat = (typeof exportFormats)[number];

const COLUMNS = ['event', 'time', 'type', 'method', 'subtask', 'round', 'agent', 'json'];

/** Every format carries the events and the seal whole, so every format verifies. */
export function renderEvidence(evidence: EvidenceFile, format: ExportFormat): string {
  if (format === 'csv') return toCsv(evidence);
  return `${JSON.stringify(format === 'otel' ? toSpans(evidence) : evidence, null, 2)}\n`;
}

/** Verifies the text of an export in any format, with the columns and spans that were derived from its events. */
export function verifyExport(text: string, publicKey: string): Verification {
  let reading: Reading;
  try {
    reading = text.trimStart().startsWith('{') ? readJson(text) : readCsv(text);
  } catch (error) {
    return { ok: false, problem: `It cannot be read as an export: ${messageOf(error)}` };
  }

  const result = verifyEvidence(reading.evidence, publicKey);
  const mismatch = result.ok ? reading.findMismatch(reading.evidence as EvidenceFile) : undefined;
  if (!mismatch) return result;

  const what = mismatch.event ? `Event ${mismatch.event}` : 'The export';
  return {
    ok: false,
    problem: `${what} was changed where it is shown to the reader.`,
    event: mismatch.event,
  };
}

interface Reading {
  evidence: unknown;
  findMismatch(verified: EvidenceFile): { event?: number } | undefined;
}

function toCsv({ events, seal }: EvidenceFile): string {
  const rows = events.map((event, index) => {
    return { ...event, event: index + 1, time: new Date(event.at).toISOString(), json: canonicalJson(event) };
  });
  const options = { header: true, columns: COLUMNS, escape_formulas: true };
  return stringify([...rows, { type: 'seal', json: canonicalJson(seal) }], options);
}

function readCsv(text: string): Reading {
  const rowsIn = (csv: string) =>
    parse(csv, { skip_empty_lines: true, skip_records_with_empty_values: true });
  const rows = rowsIn(text);
  const documents = rows.slice(1).map((row) => parseOrKeep(row.at(-1)));

  return {
    evidence: { format: EVIDENCE_FORMAT, seal: documents.at(-1), events: documents.slice(0, -1) },
    findMismatch(verified) {
      const row = rowsIn(toCsv(verified)).findIndex((cells, index) => !isDeepStrictEqual(cells, rows[index]));
      return row < 0 ? undefined : { event: row > 0 && row <= verified.events.length ? row : undefined };
    },
  };
}

type Trace = ReturnType<typeof toSpans>;
type Attributed = { attributes: { key: string; value: { stringValue?: string; intValue?: string } }[] };

function readJson(text: string): Reading {
  const document = JSON.parse(text);
  if (!document.resourceSpans) return { evidence: document, findMismatch: () => undefined };

  const [root, ...rest] = piecesOf(document);
  const events = rest.flatMap((piece) => attribute(piece, EVENT_ATTRIBUTE) ?? []).map(parseOrKeep);

  return {
    evidence: { format: EVIDENCE_FORMAT, seal: parseOrKeep(attribute(root, SEAL_ATTRIBUTE)), events },
    findMismatch(verified) {
      const expected = toSpans(verified);
      if (canonicalJson(expected) === canonicalJson(document)) return undefined;

      const found = piecesOf(document);
      const piece = piecesOf(expected).find(
        (each, index) => canonicalJson(each) !== canonicalJson(found[index]),
      );
      return { event: piece && Number(attribute(piece, 'formicary.event.number')) };
    },
  };
}

/** The spans and their events, each of which says what event it stands for. */
function piecesOf(trace: Trace): Attributed[] {
  const spans = trace.resourceSpans[0]?.scopeSpans[0]?.spans ?? [];
  const [root, ...phases] = spans as (Attributed & { events?: Attributed[] })[];
  if (!root) return [];

  const { events = [], ...bare } = root;
  return [bare, ...events, ...phases];
}

function attribute(piece: Attributed | undefined, name: string): string | undefined {
  const value = piece?.attributes.find(({ key }) => key === name)?.value;
  return value?.stringValue ?? value?.intValue;
}

/** What does not parse stays as text, so that the verifier names it as the changed event. */
function parseOrKeep(text = ''): unknown {
  return jsonIn(text) ?? text;
}
