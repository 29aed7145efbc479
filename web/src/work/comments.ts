import { paragraphs, shortened } from '../../../src/base/phrases.js';
import { useDraft } from '../data/drafts.js';
import type { Line } from './patch.js';

/** A remark on one line. It holds the line's code, so it still makes sense once the diff has changed. */
export interface Comment {
  file: string;
  number: number;
  isRemoved: boolean;
  code: string;
  text: string;
}

export type Place = Omit<Comment, 'text'>;

export interface Comments {
  all: readonly Comment[];
  /** Without `text`, the comment goes. */
  write(place: Place, text?: string): void;
  clear(): void;
}

/** An item's comments that have not been sent yet. */
export function useComments(id: string): Comments {
  const [all, keep] = useDraft<Comment[]>(`comments\n${id}`, []);

  return {
    all,
    write(place, text) {
      const others = all.filter((comment) => !isAt(comment, place));
      keep(text === undefined ? others : [...others, { ...place, text }]);
    },
    clear: () => keep([]),
  };
}

export function placeOf(file: string, { before = 0, after, code }: Line): Place {
  return { file, number: after ?? before, isRemoved: after === undefined, code };
}

export function isAt(a: Place, b: Place): boolean {
  return a.number === b.number && a.file === b.file && a.isRemoved === b.isRemoved && a.code === b.code;
}

export function nameOf({ file, number, isRemoved }: Place): string {
  return `${file}:${number}${isRemoved ? ' (removed)' : ''}`;
}

/** The comments that say something, in the order of their lines. */
export function written(comments: readonly Comment[]): Comment[] {
  return comments
    .filter(({ text }) => text.trim())
    .sort((a, b) => a.file.localeCompare(b.file) || a.number - b.number);
}

export function replyOf(text: string, comments: readonly Comment[]): string {
  const quoted = (comment: Comment) =>
    `${nameOf(comment)}\n> ${shortened(comment.code.trim(), 300)}\n\n${comment.text.trim()}`;
  return paragraphs(text.trim(), ...written(comments).map(quoted));
}
