import { Argument } from 'commander';
import { HOST_NAMES } from '../../hosts/hosts.js';
import { type Define, examples } from '../command.js';

/** Only the help. The command itself starts in entries/bin.ts, before the frame loads. */
export const define: Define = (command) => {
  command
    .addArgument(new Argument('<host>', 'the host whose event is on standard input').choices(HOST_NAMES))
    .addHelpText('after', '\nIt always exits 0. `formicary doctor` shows its last fault.');

  const event = '{"hook_event_name":"UserPromptSubmit","session_id":"s1","prompt":"Release the parser"}';
  examples(command, `echo '${event}' | formicary hook claude-code`);
};
