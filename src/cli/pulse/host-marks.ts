import { isatty } from 'node:tty';

/** What Claude Code, Codex, Gemini CLI and Copilot CLI set for the commands that their models run. */
const MARKS = ['CLAUDECODE', 'CODEX_THREAD_ID', 'GEMINI_CLI', 'COPILOT_CLI'];

export function isRunByHost(): boolean {
  // An editor may pass Claude Code's mark on to a person's terminal. Its model's commands have no terminal.
  return MARKS.some((mark) => process.env[mark] && !(mark === 'CLAUDECODE' && isatty(0)));
}
