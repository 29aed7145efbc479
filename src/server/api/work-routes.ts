import { z } from 'zod';
import { operations } from '../../app/work/operations.js';
import { nothing, type Route, texts, time } from './route.js';

type Operations = typeof operations;

/** Where each operation of `work` is served. All else about it comes from the one list. */
const PLACES = {
  workStatus: ['GET', '/work/items'],
  workItem: ['GET', '/work/items/{id}'],
  workTranscript: ['GET', '/work/items/{id}/transcript'],
  workReport: ['GET', '/work/report'],
  addItem: ['POST', '/work/items'],
  reply: ['POST', '/work/items/{id}/reply'],
  merge: [
    'POST',
    '/work/merge',
    'It answers once it has checked and landed them, and goes on if its caller hangs up. A change that did not land is an answer, with `landed: false` and the reason.',
  ],
  approveItem: ['POST', '/work/items/{id}/approve'],
  reassignItem: ['POST', '/work/items/{id}/reassign'],
  rejectItem: ['POST', '/work/items/{id}/reject'],
  cancelItem: ['POST', '/work/items/{id}/cancel'],
  rateItem: ['POST', '/work/items/{id}/outcome'],
} as const satisfies Record<keyof Operations, [Route['method'], path: string, details?: string]>;

type OperationRoutes = {
  [Name in keyof Operations]: Omit<Operations[Name], 'run'> & {
    method: (typeof PLACES)[Name][0];
    path: (typeof PLACES)[Name][1];
    details?: string;
  };
};

export const operationRoutes = Object.fromEntries(
  Object.entries(operations).map(([name, { run: _, ...operation }]) => {
    const [method, path, details] = PLACES[name as keyof Operations];
    return [name, { ...operation, method, path, details }];
  }),
) as OperationRoutes;

const watcher = z
  .object({
    isRunning: z.boolean().describe('Whether this server sets agents to items.'),
    cap: z
      .object({
        maxUsd: z.number(),
        spentUsd: z.number(),
        isCostKnown: z
          .boolean()
          .describe('False once an agent has not said what it spent. No more is started then.'),
        since: time,
        by: z.string().optional(),
      })
      .optional()
      .describe('Missing until one is set, and after a stop. It outlasts a restart.'),
    revision: z.int().describe('Changes with the cap. Name it when you set the next.'),
    problem: z.string().optional().describe('Why it has ended by itself.'),
    waiting: z
      .array(z.object({ id: z.string(), why: z.string() }))
      .describe('The first of the items that it cannot start.'),
    isAtCap: z.boolean().describe('Whether an item waits for a higher cap.'),
    leaders: texts.describe('The agents that can lead an item.'),
    version: z.int().describe('Grows with each change to any item.'),
  })
  .meta({ title: 'Watcher' });

export type WatcherState = z.output<typeof watcher>;

export const watcherRoutes = {
  watcher: {
    method: 'GET',
    path: '/work/watcher',
    role: 'viewer',
    summary: 'Read the cap, and what has been spent under it',
    details: 'To follow the items, poll this, and read `workStatus` when `version` has grown.',
    input: nothing,
    output: watcher,
  },
  setCap: {
    method: 'POST',
    path: '/work/watcher',
    role: 'operator',
    summary: 'Have the agents take items under a cap, or raise it',
    input: z.strictObject({
      maxUsd: z.number().positive().max(1_000_000).describe('The whole cap, with what is spent already.'),
      revision: z
        .int()
        .optional()
        .describe('The one that you saw. It is refused if the cap has changed since.'),
    }),
    output: watcher,
  },
  stopWatcher: {
    method: 'DELETE',
    path: '/work/watcher',
    role: 'operator',
    summary: 'Stop the agents, keep their edits, and end the cap',
    input: nothing,
    output: watcher,
  },
} as const satisfies Record<string, Route>;
