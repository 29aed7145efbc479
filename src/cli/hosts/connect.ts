import { FormicaryError } from '../../base/errors.js';
import { hookCommand } from '../../hosts/hook-settings.js';
import { type HostName, hosts, transcriptsOf } from '../../hosts/hosts.js';
import { hookFileOf, hooksInFile, planConnection } from '../../hosts/settings-file.js';
import { locateProject } from '../../system/locate.js';
import { type Define, examples } from '../command.js';
import { note } from '../output.js';
import { type ChangeOptions, offerChange, thisProgram, withChangeOptions } from './change-settings.js';

const HELP = `
Without a terminal or --yes it writes nothing, and exits 1. The rest of the file stays as it is.

With --user the hooks go into ~/.claude/settings.json, ~/.codex/hooks.json, ~/.gemini/settings.json or
~/.copilot/hooks/formicary.json, and each folder that you work in gets a .formicary/ of its own.
CLAUDE_CONFIG_DIR, CODEX_HOME, GEMINI_CLI_HOME and COPILOT_HOME move those files.`;

export const define: Define = (command) => {
  withChangeOptions(command).addHelpText('after', HELP).action(connect);
  examples(command, 'formicary connect claude-code', 'formicary connect codex --user --yes');
};

async function connect(name: HostName, options: ChangeOptions): Promise<void> {
  const host = hosts[name];
  const { root } = locateProject();
  const file = hookFileOf(host, root, options.user ? 'user' : 'project');
  const other = hookFileOf(host, root, options.user ? 'project' : 'user');

  if (other !== file && hooksInFile(host, other).length > 0) {
    throw new FormicaryError(
      'already_connected',
      `${host.title} is already connected in ${other}, and would report everything twice.`,
      `Run \`formicary disconnect ${name}${options.user ? '' : ' --user'}\` first.`,
    );
  }

  const status = await offerChange(planConnection(host, file, hookCommand(host, thisProgram())), options);
  if (status === 'unchanged') note(`${host.title} is already connected in ${file}.`);
  if (status === 'written') {
    note(`\nConnected. ${host.nextStep}`);
    note(`To learn from earlier sessions: formicary trails import ${transcriptsOf(host)}`);
  }
}
