import { hasTemplateText } from '../artifacts/criteria.js';
import type { Document } from '../artifacts/document.js';
import { isFinal, statusOf } from '../artifacts/statuses.js';
import { keyOf, plain, statement } from '../markdown/inline.js';
import { headingsAbove } from '../markdown/outline.js';
import { columnOf, tablesIn } from '../markdown/tables.js';
import type { Problem } from './condition.js';

interface AuditFinding {
  title: string;
  line: number;
  severity: string;
  status: string;
  reason: string;
}

const SEVERITY = ['severity', 'schweregrad', 'schwere', 'risk', 'risiko', 'level'];
const REASON = ['reason', 'rationale', 'justification', 'begründung', 'grund'];
const SERIOUS = /^\P{L}*(critical|high|kritisch|hoch)\b/iu;

/** The critical and high findings of an audit that are open, and do not say why. */
export function unexcusedFindings(audit: Document): Problem[] {
  return [...inTables(audit), ...inSections(audit)]
    .filter(({ severity, status }) => SERIOUS.test(severity) && !isClosed(status))
    .filter((finding) => !hasReason(finding))
    .map(({ title, line }) => ({ message: `"${title}" is open, with no reason.`, file: audit.file, line }));
}

/** In a field of its own, or after the status, as in "Accepted: only reachable from the VPN". */
function hasReason({ status, reason }: AuditFinding): boolean {
  const afterStatus = /(?:[:(–—,]|\s-\s)(.*)/.exec(status)?.[1] ?? '';
  return [reason, afterStatus].some((text) => /\p{L}{3}/u.test(text) && !hasTemplateText(text));
}

function isClosed(status: string): boolean {
  return isFinal(statusOf(status)) || /^\P{L}*(mitigated|remediated|false positive)/iu.test(status);
}

function inTables({ outline }: Document): AuditFinding[] {
  return tablesIn(outline).flatMap((table) => {
    const section =
      headingsAbove(outline, table.header.line.number).find(({ text }) => SERIOUS.test(text))?.text ?? '';

    return table.rows.flatMap(({ cells, line }) => {
      const texts = cells.map(({ text }) => plain(text));
      const cell = (names: string[]) => texts[columnOf(table, names)];
      const isCount = texts.slice(1).every((text) => /^\d*$/.test(text));
      if (isCount || table.columns.length < 3) return [];

      const title = cell(['finding', 'title', 'befund', 'description']) ?? statement(line.text);
      return [
        {
          title,
          line: line.number,
          severity: cell(SEVERITY) ?? section,
          status: cell(['status']) ?? '',
          reason: cell(REASON) ?? '',
        },
      ];
    });
  });
}

/** A heading for each finding, with `Severity:` and `Status:` lines or rows under it. */
function inSections({ outline }: Document): AuditFinding[] {
  return outline.headings.flatMap(({ text, line, level }, index) => {
    const end = outline.headings[index + 1]?.line ?? Number.POSITIVE_INFINITY;
    const lines = outline.prose
      .filter(({ number }) => number > line && number < end)
      .map((each) => statement(each.text));
    const pairs = lines.flatMap((each) =>
      each.includes(':') ? each.split(' · ') : [each.replace(' · ', ': ')],
    );
    const value = (names: string[]) =>
      pairs.find((pair) => names.includes(keyOf(pair.split(':')[0] ?? '')))?.replace(/^[^:]*:\s*/, '');

    const tagged = /[[(](critical|high)[\])]/i.exec(text)?.[1];
    const parent = headingsAbove(outline, line).find(
      (above) => above.level < level && SERIOUS.test(above.text),
    )?.text;
    const severity = value(SEVERITY.slice(0, 3)) ?? tagged ?? parent;
    return severity && level > 1
      ? [{ title: plain(text), line, severity, status: value(['status']) ?? '', reason: value(REASON) ?? '' }]
      : [];
  });
}
