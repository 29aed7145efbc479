import type { Span } from './splice.js';

/** One piece of a file's metadata, in whichever form it is written. The span is its value's. */
export interface Field extends Span {
  key: string;
  value: string;
  line: number;
  form: 'yaml' | 'yaml-list' | 'text';
}

export interface Metadata {
  fields: Field[];
  fault?: { line: number; message: string };
}
