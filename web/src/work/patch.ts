import { parsePatch, type StructuredPatchHunk } from 'diff';

/** A line of a diff, with its number on each side that has it. */
export interface Line {
  kind: 'added' | 'removed' | 'same';
  before?: number;
  after?: number;
  code: string;
  /** What git says of it, such as that no line break follows. */
  remark?: string;
}

/** A stretch of one hunk that is drawn, and coloured, at once. */
export interface Block {
  /** Given on a hunk's first block. */
  heading?: string;
  lines: Line[];
}

export interface FileChange {
  blocks: Block[];
  added: number;
  removed: number;
  /** What the lines do not show: a new file, a rename, a change of mode, binary content. */
  notes: string[];
}

const BLOCK_LINES = 150;
const CONTEXT_LINES = 3;
const KINDS: Record<string, Line['kind']> = { '+': 'added', '-': 'removed' };

const NOTES: [RegExp, string][] = [
  [/^new file mode 120000/m, 'a new link'],
  [/^new file mode 100755/m, 'new, executable'],
  [/^new file mode (?!120000|100755)/m, 'new'],
  [/^deleted file mode/m, 'deleted'],
  [/^rename from (.*)/m, 'was $1'],
  [/^new mode (\d+)/m, 'mode is now $1'],
  [/^(Binary files|GIT binary patch)/m, 'binary, not shown'],
];

/** Reads one file's part of `git diff`. */
export function changeOf(patch: string): FileChange {
  const head = patch.slice(0, patch.search(/^@@ |$(?![\s\S])/m));
  const notes = NOTES.flatMap(([pattern, note]) => head.match(pattern)?.[0].replace(pattern, note) ?? []);
  const change: FileChange = { blocks: [], added: 0, removed: 0, notes };

  for (const hunk of hunksOf(patch)) {
    const lines = linesOf(hunk);
    change.added += lines.filter(({ kind }) => kind === 'added').length;
    change.removed += lines.filter(({ kind }) => kind === 'removed').length;

    for (let start = 0; start < lines.length; start += BLOCK_LINES) {
      const heading = start === 0 && hunk.newStart > 1 ? `from line ${hunk.newStart}` : undefined;
      change.blocks.push({ heading, lines: lines.slice(start, start + BLOCK_LINES) });
    }
  }
  return change;
}

/** A patch whose end was trimmed has lost its last blank lines, which git shows at most three of. */
function hunksOf(patch: string, lost = 0): StructuredPatchHunk[] {
  try {
    return parsePatch(patch.replace(/\n$/, '') + '\n '.repeat(lost)).flatMap(({ hunks }) => hunks);
  } catch (error) {
    if (lost === CONTEXT_LINES) throw error;
    return hunksOf(patch, lost + 1);
  }
}

function linesOf(hunk: StructuredPatchHunk): Line[] {
  let { oldStart: before, newStart: after } = hunk;
  const lines: Line[] = [];

  for (const text of hunk.lines) {
    if (text.startsWith('\\')) {
      Object.assign(lines.at(-1) ?? {}, { remark: 'no line break at the end' });
      continue;
    }

    const kind = KINDS[text.charAt(0)] ?? 'same';
    lines.push({
      kind,
      code: visible(text.slice(1)),
      before: kind === 'added' ? undefined : before++,
      after: kind === 'removed' ? undefined : after++,
    });
  }
  return lines;
}

/** Characters that draw nothing, or that reorder those around them, could make code read as other than it runs. */
function visible(code: string): string {
  const named = (letter: string) =>
    `‹U+${letter.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}›`;
  return code.replace(/\r$/, '').replace(/(?!\t)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, named);
}
