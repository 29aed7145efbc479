import { basename } from 'node:path';

/** A program that is known to speak the protocol. Any other works too, but `init` cannot offer it. */
export interface AcpProgram {
  title: string;
  run: [program: string, ...args: string[]];
  /** Where other programs have its name: a folder in the home that shows that it is this one. */
  sign?: string;
  /** For one that does not ask permission unless it is told to. */
  reviewEnv?: Record<string, string>;
}

/** Gemini CLI speaks it too, with `gemini --acp`, but its preset learns more from it. */
export const ACP_PROGRAMS: AcpProgram[] = [
  {
    title: 'OpenCode',
    run: ['opencode', 'acp'],
    reviewEnv: { OPENCODE_PERMISSION: '{"edit":"deny","bash":"deny"}' },
  },
  { title: 'GitHub Copilot CLI', run: ['copilot', '--acp'] },
  { title: 'Cursor', run: ['cursor-agent', 'acp'] },
  { title: 'Goose', run: ['goose', 'acp'], sign: '.config/goose', reviewEnv: { GOOSE_MODE: 'approve' } },
];

/** By any word of a command line, since a wrapper such as `npx opencode-ai` may come first. */
export function acpProgramIn(line: readonly string[]): AcpProgram | undefined {
  return ACP_PROGRAMS.find(({ run: [program] }) => line.some((word) => basename(word).startsWith(program)));
}
