import { type ListTasksRequest, type ListTasksResponse, TaskState } from '@a2a-js/sdk';
import { z } from 'zod';
import { validate } from '../../base/validate.js';
import type { Records } from '../../council/records.js';
import type { Summary } from '../../council/store.js';
import { contextOf } from './task-ids.js';
import { STATES, taskOf } from './task-view.js';

/** A2A wants them by their last change, and with a total. The store keeps neither, so this many are sorted. */
const LATEST = 2000;

const requestSchema = z.object({
  pageSize: z.int().min(1).max(100).default(50),
  pageToken: z.string().regex(/^(\d+\.\d+)?$/, 'Give the nextPageToken of the page before'),
  status: z.int().min(0, 'Give a task state'),
  historyLength: z.int().min(0).optional(),
  statusTimestampAfter: z.iso.datetime({ offset: true }).optional(),
});

type Place = Pick<Summary, 'updatedAt' | 'number'>;

const newestFirst = (a: Place, b: Place) => b.updatedAt - a.updatedAt || b.number - a.number;

export async function listTasks(request: ListTasksRequest, records: Records): Promise<ListTasksResponse> {
  const { pageSize, pageToken, status, statusTimestampAfter } = validate(
    requestSchema,
    request,
    'the request',
  );
  const since = statusTimestampAfter ? Date.parse(statusTimestampAfter) : 0;

  const matches = (await records.list({ limit: LATEST }))
    .filter(({ id }) => !request.contextId || contextOf(id) === request.contextId)
    .filter((task) => status === TaskState.TASK_STATE_UNSPECIFIED || STATES[task.status] === status)
    .filter(({ updatedAt }) => updatedAt >= since)
    .sort(newestFirst);

  const [updatedAt = 0, number = 0] = pageToken.split('.').map(Number);
  const rest = pageToken ? matches.filter((task) => newestFirst({ updatedAt, number }, task) < 0) : matches;
  const page = rest.slice(0, pageSize);
  const last = rest.length > pageSize ? page.at(-1) : undefined;

  const tasks = page.map(async ({ id }) => {
    const task = taskOf(await records.trace(id), request.historyLength);
    return request.includeArtifacts ? task : { ...task, artifacts: [] };
  });
  return {
    tasks: await Promise.all(tasks),
    nextPageToken: last ? `${last.updatedAt}.${last.number}` : '',
    pageSize,
    totalSize: matches.length,
  };
}
