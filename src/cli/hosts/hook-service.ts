import type { HookService } from '../../adapters/hosts/daemon.js';
import { type HostEvent, readEvent } from '../../adapters/hosts/events.js';
import { HOST_NAMES, type Host, hosts, isHostName } from '../../adapters/hosts/hosts.js';
import { recordFault } from '../../adapters/hosts/last-fault.js';
import { formatReply, type Reply } from '../../adapters/hosts/replies.js';
import { FormicaryError, messageOf, suggest } from '../../base/errors.js';
import { locateProject, type Project } from '../../project/locate.js';
import { judgeEdit, startContext } from '../../pulse/host-guard.js';
import { heldTrails } from './held-trails.js';

/** Joins a host's events to trails and pulse. A fault in one part leaves the other working. */
export function hookService(project: Project): HookService {
  const trails = heldTrails(project);

  function noteFault(error: unknown): undefined {
    recordFault(project, messageOf(error));
  }

  async function answer(host: Host, cwd: string, payload: unknown): Promise<object | undefined> {
    const event = readEvent(host, payload, cwd);
    if (!event) return undefined;

    const fromPulse = await askPulse(cwd, event).catch(noteFault);
    if (event.moment === 'edit') return fromPulse && formatReply(host, event, fromPulse);

    const hint = await trails.learn(host, locateProject(cwd).root, event).catch(noteFault);
    const reply: Reply | undefined = hint ? { kind: 'context', text: hint } : fromPulse;
    return reply && formatReply(host, event, reply);
  }

  return {
    async serve({ host, cwd, payload }) {
      try {
        return await answer(hostNamed(host), cwd, payload);
      } catch (error) {
        return noteFault(error);
      }
    },
    close: trails.close,
  };
}

function hostNamed(name: string): Host {
  if (isHostName(name)) return hosts[name];
  throw new FormicaryError(
    'unknown_host',
    `A hook names "${name}", which is no host.`,
    suggest(name, HOST_NAMES),
  );
}

async function askPulse(cwd: string, event: HostEvent): Promise<Reply | undefined> {
  if (event.moment === 'start') {
    const text = await startContext(cwd);
    return text ? { kind: 'context', text } : undefined;
  }
  if (event.moment !== 'edit') return undefined;

  let warning: Reply | undefined;
  for (const file of event.files) {
    const verdict = await judgeEdit(cwd, file);
    if (verdict.kind === 'refuse') return { kind: 'refusal', text: verdict.reason };
    if (verdict.kind === 'warn') warning ??= { kind: 'warning', text: verdict.reason };
  }
  return warning;
}
