import { basename } from 'node:path';
import { linesOutsideCode } from '../markdown/outline.js';
import type { Document } from './document.js';
import { idsIn, resolverOf, typeOf } from './ids.js';
import { isInForce } from './statuses.js';
import type { Tree } from './tree.js';

/** The decision records of a tree, and how they refer to one another. */
export class Decisions {
  readonly all: Document[];
  readonly #resolve: (mention: string) => string | undefined;
  #successors?: Map<Document, Document>;

  constructor(tree: Tree) {
    this.all = tree.all('adr');
    this.#resolve = resolverOf(this.all.flatMap(({ id }) => id ?? []));
  }

  /** The records that `text` names by id or links to. */
  citedIn(text: string): Document[] {
    const ids = idsIn(text).flatMap((id) => (typeOf(id) === 'adr' && this.#resolve(id)) || []);
    if (ids.length === 0 && !/\.md/i.test(text)) return [];
    return this.all.filter(({ id = '', file }) => ids.includes(id) || text.includes(basename(file)));
  }

  isSuperseded(record: Document): boolean {
    return record.status === 'superseded' || this.successorOf(record) !== undefined;
  }

  successorOf(record: Document): Document | undefined {
    this.#successors ??= new Map(this.all.flatMap((each) => this.#successionsIn(each)));
    return this.#successors.get(record);
  }

  /** Either record may say it: "Superseded by …" in the old one, or `supersedes:` in the new. */
  #successionsIn(record: Document): [Document, Document][] {
    const cited = (...keys: string[]) => {
      const field = record.field(...keys);
      return field
        ? this.citedIn(record.text.slice(field.start, field.end)).filter((each) => each !== record)
        : [];
    };

    const successors = record.status === 'superseded' ? [...cited('status'), ...cited('supersededby')] : [];
    const replaced = isInForce(record.status) ? cited('supersedes', 'replaces', 'ersetzt') : [];
    return [
      ...successors.map((successor): [Document, Document] => [record, successor]),
      ...replaced
        .filter(({ status }) => status !== 'partly superseded')
        .map((old): [Document, Document] => [old, record]),
    ];
  }
}

/** All that a document says outside code blocks and comments. */
export function proseOf({ outline }: Document): string {
  return linesOutsideCode(outline)
    .map(({ text }) => text)
    .join('\n');
}
