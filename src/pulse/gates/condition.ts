import { hasTemplateText } from '../artifacts/criteria.js';
import type { Document } from '../artifacts/document.js';
import type { CommandOptions, Start } from '../check/commands.js';
import { linesOutsideCode } from '../markdown/outline.js';
import type { Board } from '../work/board.js';
import type { Entry } from '../work/entries.js';
import type { Workspace } from '../workspace.js';

export interface Problem {
  message: string;
  file?: string;
  line?: number;
  /** All that a failed command printed. */
  output?: string;
}

/** One thing that a gate asks for. It holds if it has no problems. */
export interface Condition {
  name: string;
  problems: Problem[];
}

export const SIGNED = 'a person has signed';

export interface GateInput extends CommandOptions {
  workspace: Workspace;
  board: Board;
  /** The item at the gate. Without one, the gate is about the whole project. */
  entry?: Entry;
  /** Gets a copy of a branch ready for its first command. */
  start?(): Promise<Start>;
}

export function unless(holds: unknown, message: string, document?: Document): Problem[] {
  return holds ? [] : [{ message, file: document?.file, line: document?.titleLine }];
}

export function noTemplateText(documents: readonly Document[]): Condition {
  const problems = documents.flatMap(({ file, outline }) =>
    [
      ...linesOutsideCode(outline),
      ...outline.code.filter(
        ({ text }) => text.includes('{{') && /^\s*(Scenario|Given|When|Then)/.test(text),
      ),
    ]
      .filter(({ text }) => hasTemplateText(text))
      .map(({ number }) => ({ message: 'Template text is left.', file, line: number })),
  );
  return { name: 'no template text is left', problems };
}
