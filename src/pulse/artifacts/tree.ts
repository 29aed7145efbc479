import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { Document, type DocumentKind } from './document.js';
import { looseForm, typeOf } from './ids.js';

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

const FOLDERS: Record<string, string> = {
  epic: 'requirements/epics',
  feature: 'requirements/features',
  task: 'requirements/tasks',
  adr: 'architecture',
};

/** Every path that may hold a file of the shared context, in any letter case. */
export const CONTEXT_PATHS = [CONTEXT_FOLDER, ...DECISION_FOLDERS, 'BACKLOG.md'];

/** Texts that stand in for the files on disk. Undefined is a file that is gone. */
export type Overlay = ReadonlyMap<string, string | undefined>;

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
    /^(?!analysis\/|context\/(?!fixes|improvements|bugs))(.*\/)?(epic|feature|feat|fix|imp|bug|bl|task)-\d[^/]*$/i,
    'spec',
  ],
];

/** The Markdown files of the shared context, found by name and left unread. */
export class Tree {
  readonly root: string;
  readonly documents: Document[];

  readonly overlay: Overlay;

  /** `parsed` carries the documents from one tree to the next. */
  constructor(root: string, overlay: Overlay = new Map(), parsed = new Map<string, Document>()) {
    const filesIn = (folder: string) => {
      const inside = `${folder.toLowerCase()}/`;
      const onDisk = markdownIn(root, inActualCase(root, folder));
      const others = [...overlay.keys()].filter(
        (file) => file.toLowerCase().startsWith(inside) && /\.md$/i.test(file),
      );
      if (others.length === 0) return onDisk;

      return [...new Set([...onDisk, ...others])]
        .filter((file) => !overlay.has(file) || overlay.get(file) !== undefined)
        .sort();
    };
    const open = (file: string, kind: DocumentKind) => {
      const fresh = new Document(root, file, kind, overlay.get(file));
      const earlier = parsed.get(file);
      const document = earlier?.standsFor(fresh) ? earlier : fresh;

      parsed.set(file, document);
      return document;
    };

    const context = filesIn(CONTEXT_FOLDER).map((file) => {
      const inside = file.slice(CONTEXT_FOLDER.length + 1);
      return open(file, KINDS.find(([pattern]) => pattern.test(inside))?.[1] ?? 'other');
    });
    const decisions = DECISION_FOLDERS.flatMap(filesIn)
      .filter(
        (file) =>
          /\/(adr[-_]?)?\d+([-_][^/]*)?\.md$/i.test(file) && !/\/[\d_-]*(adr-)?template\.md$/i.test(file),
      )
      .map((file) => open(file, 'adr'));

    this.root = root;
    this.overlay = overlay;
    this.documents = withNotesApart([...context, ...decisions], (file) => open(file, 'other'));

    const atRoot = inActualCase(root, 'BACKLOG.md');
    const exists = overlay.has(atRoot) ? overlay.get(atRoot) !== undefined : existsSync(join(root, atRoot));
    if (!this.first('backlog') && exists) this.documents.push(open(atRoot, 'backlog'));
  }

  /** Adds a file that the journal holds and `sync` has yet to write. */
  expect(file: string, kind: DocumentKind, text: string): Document {
    const document = new Document(this.root, file, kind, text);
    this.documents.push(document);
    return document;
  }

  /** Gives files the texts that the journal holds for them and `sync` has yet to write. */
  revise(texts: ReadonlyMap<Document, string>): void {
    for (const [index, document] of this.documents.entries()) {
      const text = texts.get(document);
      if (text !== undefined)
        this.documents[index] = new Document(this.root, document.file, document.kind, text);
    }
  }

  all(...kinds: DocumentKind[]): Document[] {
    return this.documents.filter(({ kind }) => kinds.includes(kind));
  }

  first(kind: DocumentKind): Document | undefined {
    return this.documents.find((document) => document.kind === kind);
  }

  /** The file with the highest id of a type. */
  lastOf(type: string): Document | undefined {
    const numeric = new Intl.Collator('en', { numeric: true });
    return this.all('spec', 'adr')
      .filter((document) => typeOf(document.id ?? '') === type)
      .sort((a, b) => numeric.compare(looseForm(a.id ?? ''), looseForm(b.id ?? '')))
      .at(-1);
  }

  /** Where a new file of a type goes: beside the others. */
  folderFor(type: string): string {
    const sibling = this.lastOf(type)?.file;
    return sibling ? posix.dirname(sibling) : this.pathOf(FOLDERS[type] ?? 'requirements/fixes');
  }

  /** A path inside the context folder, spelled as the folders on disk are. */
  pathOf(inside: string): string {
    return inActualCase(this.root, `${CONTEXT_FOLDER}/${inside}`);
  }
}

/** A file of the analysis that is named after a decision record is a note on it. */
function withNotesApart(documents: Document[], asNote: (file: string) => Document): Document[] {
  const isInAnalysis = ({ file }: Document) => /^[^/]+\/analysis\//i.test(file);
  const records = documents.filter((each) => each.kind === 'adr' && !isInAnalysis(each));
  const ids = new Set(records.map(({ id = '' }) => looseForm(id)));

  return documents.map((each) =>
    each.kind === 'adr' && isInAnalysis(each) && ids.has(looseForm(each.id ?? '')) ? asNote(each.file) : each,
  );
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
