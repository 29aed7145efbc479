import { type HostName, hosts } from '../../hosts/hosts.js';
import { hookFileOf, hooksInFile, planDisconnection } from '../../hosts/settings-file.js';
import { ask, socketOf, VERSION } from '../../hosts/socket.js';
import { locateProject } from '../../system/locate.js';
import { type Define, examples } from '../command.js';
import { note } from '../output.js';
import { type ChangeOptions, offerChange, withChangeOptions } from './change-settings.js';

export const define: Define = (command) => {
  withChangeOptions(command)
    .addHelpText('after', '\nA list of hooks, or a file, that is left with nothing in it is removed too.')
    .action(disconnect);
  examples(command, 'formicary disconnect claude-code');
};

async function disconnect(name: HostName, options: ChangeOptions): Promise<void> {
  const host = hosts[name];
  const project = locateProject();
  const file = hookFileOf(host, project.root, options.user ? 'user' : 'project');
  const status = await offerChange(planDisconnection(host, file), options);

  if (status === 'written') {
    note('\nDisconnected. What trails have learned stays.');
    await ask(socketOf(project), { version: VERSION, stop: true });
  }
  if (status === 'unchanged') {
    const isUsers = !options.user && hooksInFile(host, hookFileOf(host, project.root, 'user')).length > 0;
    note(`${file} holds none of Formicary's hooks.${isUsers ? ' Your own settings do: add --user.' : ''}`);
  }
}
