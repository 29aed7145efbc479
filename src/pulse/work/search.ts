import { shortened } from '../../base/phrases.js';
import { stemOf, wordsOf } from '../../base/similarity.js';
import { ideasOf } from '../filter/ideas.js';
import { proposalsOf } from '../filter/proposals.js';
import { statement } from '../markdown/inline.js';
import type { Board } from './board.js';
import { textOf } from './context.js';
import type { Listing } from './item.js';

/** An item, a decision record or an idea that holds every word of a query. */
export interface Found extends Omit<Listing, 'status'> {
  status: string;
  /** The line of its text that holds the most of them, unless its id and title hold all. */
  excerpt?: string;
}

const EXCERPT_LENGTH = 160;

/** A word matches in any letter case, without accents, inside a longer word, or by its stem. Titles rank first. */
export function search(board: Board, query: string): Found[] {
  const terms = folded(query).split(/\s+/).filter(Boolean).map(matcherOf);
  const hits = (text: string) => {
    const searched = folded(text);
    return terms.filter((isIn) => isIn(searched)).length;
  };

  const notes = new Map(
    board.events.flatMap((event) => (event.kind === 'add' ? [[event.id, event.note]] : [])),
  );
  const items = board.entries.map((entry) => ({
    found: board.listing(entry),
    text: [entry.document && textOf(entry.document), notes.get(entry.id), entry.row?.row.line.text].join(
      '\n',
    ),
  }));
  const proposals = proposalsOf(board);
  const ideas = ideasOf(board).map(({ id, text, status, file, line, decision }) => ({
    found: { id, type: 'idea', title: text, status, file, line },
    text: [proposals.get(id)?.body, decision?.reason].join('\n'),
  }));

  return [...items, ...ideas]
    .filter(({ found, text }) => hits(`${found.id} ${found.title}\n${text}`) === terms.length)
    .map(({ found, text }) => ({ found, text, inTitle: hits(`${found.id} ${found.title}`) }))
    .sort((a, b) => b.inTitle - a.inTitle)
    .map(({ found, text, inTitle }) => {
      if (inTitle === terms.length) return found;

      const best = text.split('\n').reduce((one, other) => (hits(other) > hits(one) ? other : one));
      return { ...found, excerpt: shortened(statement(best), EXCERPT_LENGTH) };
    });
}

/** A stem counts only as that of a whole word: "readings" finds "read", and not "thread". */
function matcherOf(term: string): (text: string) => boolean {
  const [word, ...others] = wordsOf(term);
  const stem = word === term && others.length === 0 ? stemOf(word) : '';
  const hasStem = (text: string) =>
    text.includes(stem) && wordsOf(text).some((each) => stemOf(each) === stem);

  return (text) => text.includes(term) || (stem.length >= 4 && hasStem(text));
}

function folded(text: string): string {
  return text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
}
