import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { Document, type DocumentKind } from './document.js';

export const CONTEXT_FOLDER = '_devprocess';

const DECISION_FOLDERS = [
  'decisions',
  'adr',
  'architecture/decisions',
  'doc/adr',
  'docs/adr',
  'docs/adrs',
  'docs/decisions',
  'docs/architecture/decisions',
];

/** By path inside the context folder; the first match counts. */
const KINDS: [RegExp, DocumentKind][] = [
  [/(^|\/)[^/]*templates?([-_.][^/]*)?\/|(^|\/)(_?template|[a-z]+-template)\.md$/i, 'other'],
  [/^(context\/)?(\d+[-_])?backlog\.md$/i, 'backlog'],
  [/^(context\/)?(\d+[-_])?bugs\.md$/i, 'bugs'],
  [/^(context\/)?(\d+[-_])?handoffs\.md$/i, 'handoffs'],
  [/^(context\/)?(\d+[-_])?roadmap\.md$/i, 'roadmap'],
  [/^context\/ideas\/idea-\d/i, 'idea'],
  [/^context\/status\//i, 'status'],
  [/(^|\/)audit[^/]*$/i, 'audit'],
  [/^analysis\/(ba[-_.]|business-analysis)[^/]*$/i, 'analysis'],
  [/(^|\/)architect-handoff[^/]*$/i, 'architect-handoff'],
  [/(^|\/)plan-context[^/]*$/i, 'plan'],
  [/(^|\/)arc42[^/]*$/i, 'arc42'],
  [/(^|\/)adr[-_]?\d[^/]*$|(^|\/)(decisions|adrs?)\/\d+[-_][^/]*$/i, 'adr'],
  [
    /^(?!analysis\/|context\/(?!fixes|improvements|bugs))(.*\/)?(epic|feature|feat|fix|imp|bug|bl)-\d[^/]*$/i,
    'spec',
  ],
];

/** The Markdown files of the shared context, found by name and left unread. */
export class Tree {
  readonly root: string;
  readonly documents: Document[];

  constructor(root: string) {
    const folder = inActualCase(root, CONTEXT_FOLDER);
    const context = markdownIn(root, folder).map((file) => {
      const inside = file.slice(folder.length + 1);
      return new Document(root, file, KINDS.find(([pattern]) => pattern.test(inside))?.[1] ?? 'other');
    });
    const decisions = DECISION_FOLDERS.flatMap((each) => markdownIn(root, inActualCase(root, each)))
      .filter(
        (file) =>
          /\/(adr[-_]?)?\d+([-_][^/]*)?\.md$/i.test(file) && !/\/[\d_-]*(adr-)?template\.md$/i.test(file),
      )
      .map((file) => new Document(root, file, 'adr'));

    this.root = root;
    this.documents = [...context, ...decisions];

    const atRoot = inActualCase(root, 'BACKLOG.md');
    if (!this.first('backlog') && existsSync(join(root, atRoot))) {
      this.documents.push(new Document(root, atRoot, 'backlog'));
    }
  }

  all(...kinds: DocumentKind[]): Document[] {
    return this.documents.filter(({ kind }) => kinds.includes(kind));
  }

  first(kind: DocumentKind): Document | undefined {
    return this.documents.find((document) => document.kind === kind);
  }

  /** A path inside the context folder, spelled as the folders on disk are. */
  pathOf(inside: string): string {
    return inActualCase(this.root, `${CONTEXT_FOLDER}/${inside}`);
  }
}

export function inActualCase(root: string, path: string): string {
  return path.split('/').reduce((parent, name) => {
    const names = isFolder(join(root, parent)) ? readdirSync(join(root, parent)) : [];
    const actual = names.includes(name)
      ? name
      : names.find((each) => each.toLowerCase() === name.toLowerCase());
    return posix.join(parent, actual ?? name);
  }, '');
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

function markdownIn(root: string, folder: string): string[] {
  if (!isFolder(join(root, folder))) return [];

  return readdirSync(join(root, folder), { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
    .flatMap((entry) => {
      const path = `${folder}/${entry.name}`;
      if (entry.isDirectory()) return markdownIn(root, path);
      return /\.md$/i.test(entry.name) ? [path] : [];
    })
    .sort();
}
