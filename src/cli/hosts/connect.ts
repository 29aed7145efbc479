import { FormicaryError } from '../../base/errors.js';
import { hookCommand } from '../../hosts/hook-settings.js';
import { type HostName, hosts, transcriptsOf } from '../../hosts/hosts.js';
import { hookFileOf, hooksInFile, planConnection } from '../../hosts/settings-file.js';
import { locateProject } from '../../system/locate.js';
import { type Define, examples } from '../command.js';
import { note } from '../output.js';
import { type ChangeOptions, offerChange, thisProgram, withChangeOptions } from './change-settings.js';

export const define: Define = (command) => {
  withChangeOptions(command).action(connect);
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
