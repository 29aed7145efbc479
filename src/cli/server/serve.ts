import { once } from 'node:events';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { pino } from 'pino';
import { type ServerSettings, serverSettingsSchema } from '../../app/server-settings.js';
import { readSettings } from '../../app/settings.js';
import { validate } from '../../base/validate.js';
import { type RunningServer, startServer } from '../../server/server.js';
import { issueOwnerToken, signInLink } from '../../server/tokens.js';
import type { Project } from '../../system/locate.js';
import { requirePerson } from '../../system/person.js';
import { type Define, examples, numberIn } from '../command.js';
import { configOption, type ProjectOptions, projectFor } from '../council/project.js';
import { note, paint, print } from '../output.js';

interface Options extends ProjectOptions {
  port?: number;
  host?: string;
  newLink?: boolean;
  maxUsd?: number;
}

export const define: Define = (command) => {
  examples(
    command,
    'formicary serve',
    'formicary serve --max-usd 20',
    'formicary serve --port 0 --new-link --json',
  )
    .option('--port <number>', 'the port; 0 picks a free one (default: 7420)', numberIn(0, 65_535))
    .option('--host <address>', 'the address to listen on (default: 127.0.0.1)')
    .option(
      '--max-usd <dollars>',
      'have the agents take backlog items under this cap, which counts what was spent before a restart',
      numberIn(0.01),
    )
    .option('--new-link', 'print a new sign-in link, and revoke the one printed before')
    .addOption(configOption())
    .option('--json', 'print the address and the link as one line of JSON')
    .action(async (options: Options) => {
      requirePerson('start the server, which makes a token');
      const project = projectFor(options);
      const settings = settingsFrom(project, options);
      const log = pino({ level: settings.logLevel }, process.stderr);

      const server = await startServer(project, { settings, log, webFolder: webFolder() });
      const { stop, hurry } = stopSignals();

      try {
        if (options.maxUsd) server.services.watcher.setCap({ maxUsd: options.maxUsd });
        await greet(server, options);
        if (!stop.aborted) await once(stop, 'abort');
      } finally {
        await server.close(hurry);
      }
    });
};

function settingsFrom(project: Project, options: Options): ServerSettings {
  const { server } = readSettings(project);
  const { host = server?.host, port = server?.port } = options;

  return validate(serverSettingsSchema, { ...server, host, port }, 'the options');
}

function webFolder(): string {
  return join(dirname(createRequire(import.meta.url).resolve('formicary/package.json')), 'dist', 'web');
}

/** The first signal asks for a drain, and a second one cuts the drain short. */
function stopSignals(): { stop: AbortSignal; hurry: AbortSignal } {
  const stop = new AbortController();
  const hurry = new AbortController();

  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(name, () => (stop.signal.aborted ? hurry : stop).abort());
  }
  return { stop: stop.signal, hurry: hurry.signal };
}

async function greet({ url, services: { backend, settings } }: RunningServer, options: Options) {
  const token = (await issueOwnerToken(backend.tokens, options.newLink ?? false))?.secret;
  const link = token && signInLink(settings.publicUrl ?? url, token);

  if (options.json) return print(JSON.stringify({ url, link, token }));

  print(`Formicary is serving at ${url}`);
  if (link) print(`\nSign in with this link. It is shown only now:\n  ${paint('cyan', link)}\n`);
  else note('Sign in with a token that you have. For a new link, start with --new-link.');

  if (!/^(localhost|127\.|::1$)/.test(settings.host) && !settings.publicUrl?.startsWith('https:')) {
    note(`On ${settings.host}, tokens cross the network in the clear. Put a proxy with TLS in front.`);
  }
}
