import { shortened } from '../../base/phrases.js';
import type { Status } from '../artifacts/statuses.js';
import { singleLine } from '../markdown/inline.js';
import { bodyText } from '../work/item-text.js';

const TITLE_LENGTH = 300;

/** A record of another tool, or of a plan, in the backlog's terms. */
export interface Incoming {
  /** The same at every import, even if the record's file is renamed. */
  key: string;
  /** Its address, or its path from the project's root. */
  source: string;
  /** Where to find it, for a message. */
  place: string;
  /** The id that keeps its number, used if that is free. */
  wantedId?: string;
  /** What a team has planned is an item, and what someone only proposes is an idea. */
  becomes: 'task' | 'epic' | 'idea' | 'nothing';
  title: string;
  /** Markdown, with its criteria. */
  text: string;
  status: Status;
  priority?: string;
  files?: string[];
  /** Keys of other records, or ids of the backlog. */
  dependsOn: string[];
  parent?: string;
  /** For text that a stranger or an agent wrote: why it must not instruct an agent. It may ask the network. */
  whyNotTrusted?: () => Promise<string | undefined>;
}

export const titleFor = ({ title }: Incoming) => shortened(singleLine(title), TITLE_LENGTH);

export function bodyFor(incoming: Incoming): string {
  const { title, text, source } = incoming;
  const isCut = titleFor(incoming) !== singleLine(title);
  return bodyText({ description: isCut ? `${title}\n\n${text}` : text, source });
}

export interface Notice {
  place: string;
  message: string;
}

/** What a source holds. */
export interface Reading {
  records: Incoming[];
  /** The records that could not be read. */
  errors: Notice[];
  /** Of records that come in all the same. */
  warnings: Notice[];
}

export function emptyReading(): Reading {
  return { records: [], errors: [], warnings: [] };
}

/** A status that we do not know must not start an agent, and must not pass for done. */
export function heldBack(reading: Reading, place: string, word: string): Status {
  reading.warnings.push({ place, message: `The status "${word}" is not known, so it is on hold.` });
  return 'on hold';
}
