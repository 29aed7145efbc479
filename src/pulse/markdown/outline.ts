/**
 * A line scanner rather than a Markdown parser: edits need exact offsets, the surplus cells that GFM
 * throws away matter here, and a backlog of hundreds of kilobytes is read by every command.
 */

export interface Line {
  text: string;
  /** Counted from 1. */
  number: number;
  /** The offset of `text` in the file. */
  start: number;
}

export interface Heading {
  level: number;
  text: string;
  line: number;
}

export interface Outline {
  /** Every line outside front matter and code, with HTML comments blanked out. */
  prose: Line[];
  /** The lines inside code blocks. */
  code: Line[];
  /** Those of `code` that only their indentation makes so. */
  indented: Line[];
  /** The lines between the two `---`. */
  frontMatter: Line[];
  headings: Heading[];
  /** The line of a code fence that is never closed, and so swallows the rest of the file. */
  openFence?: number;
}

const FENCE = /^[\s>]*(?:[-*+] +)?(`{3,}(?=[^`]*$)|~{3,})/;
const LIST_ITEM = /^\s*(?:[-*+]|\d+[.)])\s/;

export function outlineOf(text: string): Outline {
  const lines = linesOf(text);
  const { frontMatter, body } = splitFrontMatter(lines);
  const blocks = separateCode(body);

  return { ...blocks, frontMatter, headings: headingsIn(blocks.prose) };
}

export function linesOf(text: string): Line[] {
  let start = text.startsWith('\uFEFF') ? 1 : 0;

  return text
    .slice(start)
    .split(/(?<=\n|\r(?!\n))/)
    .map((raw, index) => {
      const line = { text: raw.replace(/\r?\n?$/, ''), number: index + 1, start };
      start += raw.length;
      return line;
    });
}

export function linesOutsideCode({ frontMatter, prose }: Outline): Line[] {
  return [...frontMatter, ...prose];
}

/** The headings that `line` stands under, innermost first. */
export function headingsAbove({ headings }: Outline, line: number): Heading[] {
  const above: Heading[] = [];

  for (const heading of headings.toReversed()) {
    if (heading.line < line && heading.level < (above.at(-1)?.level ?? 7)) above.push(heading);
  }
  return above;
}

/** A document's title names its subject, such as "Image quality", and is no section. */
export function isTitle({ headings }: Outline, heading: Heading): boolean {
  return heading === headings[0] && heading.level === 1;
}

/** The filled lines under each heading that matches, those of its subsections included. */
export function linesUnder(outline: Outline, title: RegExp): Line[] {
  const { headings, prose } = outline;
  const headingLines = new Set(headings.map(({ line }) => line));
  const sections = headings
    .filter((heading) => !isTitle(outline, heading) && title.test(heading.text))
    .map(({ line, level }) => ({
      from: line,
      to: headings.find((next) => next.line > line && next.level <= level)?.line ?? Number.POSITIVE_INFINITY,
    }));

  return prose
    .filter(({ number, text }) => /[\p{L}\p{N}]/u.test(text) && !headingLines.has(number))
    .filter(({ number }) => sections.some(({ from, to }) => number > from && number < to));
}

function splitFrontMatter(lines: Line[]): { frontMatter: Line[]; body: Line[] } {
  let inComment = false;
  const first = lines.findIndex(({ text }) => {
    const blanked = blankComments(text, inComment);
    inComment = blanked.inComment;
    return blanked.text.trim() !== '';
  });
  if (lines[first]?.text.trimEnd() !== '---') return { frontMatter: [], body: lines };

  const last = lines.findIndex(({ text }, index) => index > first && /^(---|\.\.\.)\s*$/.test(text));
  const frontMatter = lines.slice(first + 1, Math.max(last, 0));

  // Two rules with prose between them are no front matter.
  const opening = frontMatter.find(({ text }) => !/^\s*(#|$)/.test(text));
  if (!opening || !/^["']?\p{L}[^:|]*:/u.test(opening.text)) return { frontMatter: [], body: lines };
  return { frontMatter, body: lines.slice(last + 1) };
}

function separateCode(lines: Line[]): Pick<Outline, 'prose' | 'code' | 'indented' | 'openFence'> {
  const prose: Line[] = [];
  const code: Line[] = [];
  const indented: Line[] = [];
  let fence: { marks: string; line: number } | undefined;
  let inComment = false;
  let inList = false;
  let mayIndent = true;

  for (const line of lines) {
    const marks = inComment ? undefined : FENCE.exec(line.text)?.[1];

    if (fence) {
      if (marks?.startsWith(fence.marks) && line.text.trimEnd().endsWith(marks)) fence = undefined;
      else code.push(line);
    } else if (marks) {
      fence = { marks, line: line.number };
    } else if (mayIndent && !inList && !inComment && /^( {4}|\t)\s*\S/.test(line.text)) {
      code.push(line);
      indented.push(line);
    } else {
      const blanked = blankComments(line.text, inComment);
      inComment = blanked.inComment;
      mayIndent = blanked.text.trim() === '';
      inList = LIST_ITEM.test(blanked.text) || (inList && !/^\S/.test(blanked.text));
      prose.push({ ...line, text: blanked.text });
    }
  }
  return { prose, code, indented, openFence: fence?.line };
}

/** Spaces stand in for a comment, so that offsets hold. Only a comment that starts a line may run on. */
function blankComments(line: string, inComment: boolean): { text: string; inComment: boolean } {
  if (!inComment && !line.includes('<!--')) return { text: line, inComment };

  if (inComment && !line.includes('-->')) return { text: blank(line), inComment };

  const text = (inComment ? line.replace(/^.*?-->/, blank) : line).replace(/(?<![\\`])<!--.*?-->/g, blank);
  return /^\s*<!--/.test(text) ? { text: blank(text), inComment: true } : { text, inComment: false };
}

export function blank(text: string): string {
  return ' '.repeat(text.length);
}

function headingsIn(prose: Line[]): Heading[] {
  return prose.flatMap(({ text, number }, index): Heading[] => {
    const [, marks, title] = /^ {0,3}(#{1,6})\s+(.*)/.exec(text) ?? [];
    if (marks && title) {
      return [{ level: marks.length, text: title.trim().replace(/\s#+$/, '').trim(), line: number }];
    }

    const underline = /^(=+|-{3,})\s*$/.exec(prose[index + 1]?.text ?? '')?.[1];
    const standsAlone = !prose[index - 1]?.text.trim() && /^[\p{L}\p{N}][^|]*$/u.test(text);
    if (!underline || !standsAlone) return [];
    return [{ level: underline.startsWith('=') ? 1 : 2, text: text.trim(), line: number }];
  });
}
