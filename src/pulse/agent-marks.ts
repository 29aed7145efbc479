import { isatty } from 'node:tty';

/** What Claude Code, Codex, Gemini CLI and Copilot CLI set for the commands that their models run. */
const HOST_MARKS = ['CLAUDECODE', 'CODEX_THREAD_ID', 'GEMINI_CLI', 'COPILOT_CLI'];

/** Whether the environment says that an agent acts. `FORMICARY_AGENT` has the last word, either way. */
export function isMarkedAsAgent(): boolean {
  const { FORMICARY_AGENT } = process.env;
  if (FORMICARY_AGENT) return FORMICARY_AGENT !== '0';

  // An editor may pass Claude Code's mark on to a person's terminal. Its model's commands have none.
  return HOST_MARKS.some((mark) => process.env[mark] && !(mark === 'CLAUDECODE' && isatty(0)));
}
