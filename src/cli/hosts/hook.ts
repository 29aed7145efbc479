import { Argument } from 'commander';
import { HOST_NAMES } from '../../hosts/hosts.js';
import { type Define, examples } from '../command.js';

const HELP = `
It always exits 0, and "formicary doctor" shows its last fault. It passes over an event above 32 MB.

A daemon serves each project from a socket in $TMPDIR/formicary-<uid>/, which only you can enter.
It follows changes to formicary.yaml, and ending it loses no open task.

Environment:
  FORMICARY_HOOK_TIMEOUT_MS  how long a hook waits: 1500, and three times that to start the daemon
  FORMICARY_DAEMON_IDLE_MS   how long the daemon stays with no event: 1800000`;

/** Only the help. The command itself starts in entries/bin.ts, before the frame loads. */
export const define: Define = (command) => {
  command
    .addArgument(new Argument('<host>', 'the host whose event is on standard input').choices(HOST_NAMES))
    .addHelpText('after', HELP);

  const event = '{"hook_event_name":"UserPromptSubmit","session_id":"s1","prompt":"Release the parser"}';
  examples(command, `echo '${event}' | formicary hook claude-code`);
};
