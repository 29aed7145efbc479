import type { Logger } from 'pino';
import type { z } from 'zod';
import type { Loop } from '../app/loop.js';
import type { ServerSettings } from '../app/server-settings.js';
import type { ProjectWork } from '../app/work/project-work.js';
import type { ServerStore } from '../stores/sqlite/server-store.js';
import type { Token } from '../stores/tokens/store.js';
import type { Project } from '../system/locate.js';
import type { Route } from './api/route.js';
import type { Backend } from './backend.js';
import type { Feed } from './feed.js';
import type { GateRuns } from './gate-runs.js';
import type { Intake } from './intake.js';
import type { PulseAccess } from './pulse-access.js';
import type { Roster } from './roster.js';
import type { Metrics } from './telemetry/metrics.js';
import type { Watcher } from './watcher.js';

/** What one server has open. All of it is a view or a cache of what the stores hold. */
export interface Services extends Pick<Loop, 'council' | 'trails'> {
  project: Project;
  settings: ServerSettings;
  work: ProjectWork;
  watcher: Watcher;
  backend: Backend;
  store: ServerStore;
  roster: Roster;
  pulses: PulseAccess;
  gateRuns: GateRuns;
  intake: Intake;
  feed: Feed;
  metrics: Metrics;
  log: Logger;
}

export interface Caller extends Pick<Token, 'name' | 'role'> {
  /** Or expired. For a stream, which outlasts the check at its start. */
  isRevoked(): Promise<boolean>;
}

export interface Call extends Services {
  caller: Caller;
  headers: Headers;
  /** Aborted once the answer is sent, or the caller has hung up. */
  ended: AbortSignal;
}

/** Hono's view of a request. */
export interface Env {
  Bindings: Pick<Call, 'ended'>;
  Variables: { caller: Caller };
}

type Answer<Each extends Route> = Each extends { answer: string } ? Response : z.output<Each['output']>;

export type Handlers<Table extends Record<string, Route>> = {
  [Name in keyof Table]: (input: z.output<Table[Name]['input']>, call: Call) => Promise<Answer<Table[Name]>>;
};
