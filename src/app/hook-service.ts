import { setTimeout } from 'node:timers/promises';
import { FormicaryError, messageOf, suggest } from '../base/errors.js';
import { paragraphs } from '../base/phrases.js';
import type { HookService } from '../hosts/daemon.js';
import { type HostEvent, readEvent } from '../hosts/events.js';
import { HOST_NAMES, type Host, hosts, isHostName } from '../hosts/hosts.js';
import { recordFault } from '../hosts/last-fault.js';
import { lessonsFor } from '../hosts/learner.js';
import { formatReply, type Reply } from '../hosts/replies.js';
import { PATIENCE_MS } from '../hosts/socket.js';
import { judgeEdit, startContext } from '../pulse/host-guard.js';
import { locateProject, type Project } from '../system/locate.js';
import { inTime } from '../trails/deadline.js';
import { type Held, heldTrails } from './held-trails.js';

const REPLY_MS = 5;

/** Joins a host's events to trails and pulse. A fault in one part leaves the other working. */
export function hookService(project: Project): HookService {
  const held = heldTrails(project);
  let warmingUp: Promise<unknown> = Promise.resolve();

  function noteFault(error: unknown): undefined {
    recordFault(project, messageOf(error));
  }

  async function replyTo(host: Host, cwd: string, event: HostEvent): Promise<Reply | undefined> {
    if (event.moment === 'edit') return guardEdit(cwd, event.files);

    const { root } = locateProject(cwd);
    const withTrails = (use: (open: Held) => Promise<string | undefined>) =>
      held.current().then(use).catch(noteFault);
    const learn = () => withTrails(({ learner }) => learner.learn(host, { root, cwd }, event));

    if (event.moment === 'start') {
      const backlog = await startContext(cwd).catch(noteFault);
      const reading = withTrails(({ trails }) => lessonsFor(trails, root));

      // A store that does not answer must not cost the session its backlog too.
      const lessons = await (backlog ? inTime(PATIENCE_MS / 2, undefined, () => reading) : reading);

      // A large store takes a while to load, so that waits until the reply has left.
      warmingUp = Promise.all([warmingUp, reading])
        .then(() => setTimeout(REPLY_MS))
        .then(learn);
      return asContext(paragraphs(backlog, lessons));
    }

    await warmingUp;
    const hint = await learn();

    // Before an edit, Gemini CLI shows a warning to the user alone. The model can be told only afterwards.
    const isLateWarning = host.name === 'gemini' && event.moment === 'result' && !event.use.failed;
    return asContext(isLateWarning ? (await guardEdit(cwd, event.files))?.text : hint);
  }

  return {
    async serve({ host: name, cwd, payload }) {
      try {
        const host = hostNamed(name);
        const event = readEvent(host, payload, cwd);
        const reply = event && (await replyTo(host, cwd, event));
        return reply && formatReply(host, event, reply);
      } catch (error) {
        return noteFault(error);
      }
    },
    close: () => warmingUp.then(held.close),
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

function asContext(text: string | undefined): Reply | undefined {
  return text ? { kind: 'context', text } : undefined;
}

async function guardEdit(cwd: string, files: readonly string[]): Promise<Reply | undefined> {
  let warning: Reply | undefined;
  for (const file of files) {
    const verdict = await judgeEdit(cwd, file);
    if (verdict.kind === 'refuse') return { kind: 'refusal', text: verdict.reason };
    if (verdict.kind === 'warn') warning ??= { kind: 'warning', text: verdict.reason };
  }
  return warning;
}
