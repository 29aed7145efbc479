import { basename, join } from 'node:path';
import { FormicaryError, messageOf } from '../../base/errors.js';
import type { Field, Metadata } from '../markdown/field.js';
import { metadataOf } from '../markdown/fields.js';
import { plain, plainPaths } from '../markdown/inline.js';
import { type Outline, outlineOf } from '../markdown/outline.js';
import { readText } from './files.js';
import { leadingId } from './ids.js';
import { type Status, statusOf } from './statuses.js';

/** The names under which each fact appears, as a column or as metadata. The likelier come first. */
export const NAMES = {
  title: [
    'title',
    'titel',
    'name',
    'feature',
    'summary',
    'item',
    'task',
    'aufgabe',
    'thema',
    'description',
    'beschreibung',
    'problem',
    'bug',
    'epic',
  ],
  status: ['status', 'state', 'zustand'],
  priority: ['priority', 'prio', 'priorität', 'prioritaet'],
  outcome: ['outcome', 'ergebnis'],
  epic: ['epic', 'epicid', 'epicref', 'parent'],
  dependsOn: [
    'dependson',
    'depends',
    'dependencies',
    'deps',
    'blockedby',
    'requires',
    'abhängigkeiten',
    'abhaengigkeiten',
    'abhängigvon',
  ],
  files: ['files', 'dateien', 'paths'],
  claim: ['claim', 'claimedby'],
} as const;

export type Fact = keyof typeof NAMES;

export type DocumentKind =
  | 'backlog'
  | 'bugs'
  | 'handoffs'
  | 'roadmap'
  | 'analysis'
  | 'audit'
  | 'spec'
  | 'adr'
  | 'arc42'
  | 'architect-handoff'
  | 'plan'
  | 'idea'
  | 'status'
  | 'other';

const LABEL =
  /^(?:ADR[- ]?\d+[a-z]?|\d+(?=[.:]\s|\s[-–—]\s)|(?:epic|feature|fix|bug|idea|adr)(?=:))[\s.:–—-]*/i;

/** A Markdown file of the shared context. It is read and parsed only as far as someone asks. */
export class Document {
  /** Relative to the tree's root, with forward slashes. */
  readonly file: string;
  readonly #root: string;
  readonly kind: DocumentKind;
  /** From the file's name, which is where a clash shows and what a link spells. */
  readonly id: string | undefined;

  /** False for a file that only the journal or another commit holds. */
  readonly isOnDisk: boolean;

  #text?: string;
  #unreadable?: string;
  #outline?: Outline;
  #metadata?: Metadata;

  constructor(root: string, file: string, kind: DocumentKind, text?: string) {
    this.isOnDisk = text === undefined;
    this.#text = text;
    this.file = file;
    this.#root = root;
    this.kind = kind;

    const name = basename(file);
    const number = kind === 'adr' ? /^(?:adr[-_]?)?(\d+)/i.exec(name)?.[1] : undefined;
    this.id = leadingId(name) ?? (number && `ADR-${number}`);
  }

  get path(): string {
    return join(this.#root, this.file);
  }

  /** Empty if the file cannot be read; `fault` then says why. */
  get text(): string {
    try {
      this.#text ??= readText(this.path);
    } catch (error) {
      this.#text = '';
      this.#unreadable =
        error instanceof FormicaryError
          ? `The file ${error.fields.reason}. ${error.remedy}`
          : messageOf(error);
    }
    return this.#text;
  }

  /** Whether this has been parsed, and `other` would parse the same. */
  standsFor(other: Document): boolean {
    const isSame =
      this.#outline &&
      this.kind === other.kind &&
      this.isOnDisk === other.isOnDisk &&
      this.#text === other.text;
    return Boolean(isSame) && this.#unreadable === other.#unreadable;
  }

  get outline(): Outline {
    this.#outline ??= outlineOf(this.text);
    return this.#outline;
  }

  get metadata(): Metadata {
    this.#metadata ??= metadataOf(this.text, this.outline);
    return this.#metadata;
  }

  get title(): string {
    const heading = plain(this.outline.headings.find(({ level }) => level === 1)?.text ?? '');
    const title = heading || this.field('title')?.value || basename(this.file, '.md');
    const unlabelled = title.replace(LABEL, '');

    const id = leadingId(unlabelled);
    return (
      (id && id === this.id ? unlabelled.slice(id.length).replace(/^[\s.:–—-]+/, '') : unlabelled) || title
    );
  }

  get titleLine(): number {
    return this.outline.headings[0]?.line ?? 1;
  }

  get status(): Status {
    const field = this.field(...NAMES.status);
    return statusOf(field?.form === 'text' ? this.text.slice(field.start, field.end) : (field?.value ?? ''));
  }

  /** What keeps the file from being read as its author meant. */
  get fault(): { line: number; message: string } | undefined {
    const { openFence, prose } = this.outline;
    const conflict = prose.find(({ text }) => text.startsWith('<<<<<<< '));

    if (this.#unreadable) return { line: 1, message: this.#unreadable };
    if (conflict) return { line: conflict.number, message: 'A merge conflict is left unresolved.' };
    if (openFence) return { line: openFence, message: 'This code fence is never closed.' };
    return this.metadata.fault;
  }

  fact(name: Fact): string | undefined {
    const field = this.field(...NAMES[name]);
    const holdsPaths = name === 'files' && field?.form === 'text';
    return holdsPaths ? plainPaths(this.text.slice(field.start, field.end)) : field?.value;
  }

  field(...keys: readonly string[]): Field | undefined {
    const { fields } = this.metadata;
    return keys.map((wanted) => fields.find(({ key }) => key === wanted)).find(Boolean);
  }
}
