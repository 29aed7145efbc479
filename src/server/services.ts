import { join } from 'node:path';
import type { Logger } from 'pino';
import manifest from '../../package.json' with { type: 'json' };
import { type Loop, openLoop } from '../app/loop.js';
import type { ServerSettings } from '../app/server-settings.js';
import { readSettings } from '../app/settings.js';
import { openWork } from '../app/work/open-work.js';
import { ServerStore } from '../stores/sqlite/server-store.js';
import type { Project } from '../system/locate.js';
import { type NodeReport, openBackend } from './backend.js';
import type { Services } from './context.js';
import { Feed } from './feed.js';
import { GateRuns } from './gate-runs.js';
import { Intake } from './intake.js';
import { PulseAccess } from './pulse-access.js';
import { Roster } from './roster.js';
import { Deliberations } from './telemetry/deliberations.js';
import { createMetrics } from './telemetry/metrics.js';
import { Watcher } from './watcher.js';

export interface OpenServices extends Services {
  /** Aborts the agents at work. Their tasks stay stored, for any server to take over. */
  close(): Promise<void>;
}

export async function openServices(
  project: Project,
  { settings, log, url }: { settings: ServerSettings; log: Logger; url: string },
): Promise<OpenServices> {
  const startedAt = Date.now();
  const members = readSettings(project).agents;
  const metrics = createMetrics();
  const deliberations = new Deliberations(metrics, log);

  const loop: Loop = await openLoop(project, {
    onEvent(event, taskId) {
      feed.nudge();
      deliberations.observe(event, taskId, loop.council.running().includes(taskId));
    },
  });
  const { council, trails, agents } = loop;
  const intake = new Intake(council, settings.limits.runningTasks);

  const report = (): NodeReport => ({
    url,
    version: manifest.version,
    startedAt,
    health: intake.isDraining ? 'draining' : 'up',
    runningTasks: council.running().length,
  });

  const opened: { close(): Promise<void> }[] = [];
  const closeOpened = async () => {
    const last = opened.pop();
    await last?.close().finally(closeOpened);
  };
  const keep = async <Resource extends (typeof opened)[number]>(open: () => Resource | Promise<Resource>) => {
    try {
      const resource = await open();
      opened.push(resource);
      return resource;
    } catch (error) {
      await loop.close().finally(closeOpened);
      throw error;
    }
  };

  const backend = await keep(() => openBackend(project, report));
  const work = await keep(() => openWork(project, { isAgent: false, onNote: (text) => log.info(text) }));
  const store = await keep(() => new ServerStore(join(project.dataDir, 'server.db')));
  const watcher = await keep(() => new Watcher(work, store, { parallel: settings.limits.runningItems, log }));

  const feed = new Feed(council, settings.limits.streams);
  const roster = new Roster(agents, members, council);
  const pulses = new PulseAccess(project.root, log);
  const gateRuns = new GateRuns(project.dataDir);

  async function close(): Promise<void> {
    feed.close();
    gateRuns.close();
    deliberations.close();
    await loop.close().finally(closeOpened);
  }

  return {
    project,
    settings,
    council,
    trails,
    work,
    watcher,
    backend,
    store,
    roster,
    pulses,
    gateRuns,
    intake,
    feed,
    metrics,
    log,
    close,
  };
}
