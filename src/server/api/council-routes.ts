import { z } from 'zod';
import { exportFormats } from '../../council/evidence/formats.js';
import { policySchema } from '../../council/policy.js';
import { nameSchema, taskInputSchema } from '../../council/task.js';
import * as shapes from './council-shapes.js';
import { nothing, type Route, time } from './route.js';

const MAX_PAGE = 500;

const newId = nameSchema
  .regex(/^(?!\.\.?$)/, 'Choose an id that can be part of an address')
  .optional()
  .describe('The same id again joins the same deliberation, so a retry is safe.');
const wait = z.boolean().default(false).describe('Whether to answer only once the task comes to rest.');

const ofTask = z.strictObject({ taskId: nameSchema });
const signed = ofTask.extend({ note: z.string().max(4000).optional().describe('Why, for the record.') });
const ruling = signed.extend({
  subtaskId: nameSchema.optional().describe('Needed where more than one subtask could be meant.'),
  attempt: z
    .int()
    .nonnegative()
    .optional()
    .describe('As the escalation gave it. If there has been another since, the answer is 409.'),
});

export const councilRoutes = {
  tasks: {
    method: 'GET',
    path: '/tasks',
    role: 'viewer',
    summary: 'List tasks and questions, newest first',
    input: z.strictObject({
      status: shapes.status.optional(),
      search: z.string().max(200).optional().describe("Words of a task's id or title."),
      since: time.optional().describe('Only those opened then or later.'),
      until: time.optional().describe('Only those opened before then.'),
      before: z.int().optional().describe('The `next` of the page before.'),
      limit: z.int().min(1).max(MAX_PAGE).default(50),
    }),
    output: z.object({
      tasks: z.array(shapes.summary),
      next: z.int().optional().describe('Missing on the last page.'),
      position: z.int().describe('The events after this position hold every later change.'),
    }),
  },
  submit: {
    method: 'POST',
    path: '/tasks',
    role: 'agent',
    summary: 'Submit a task',
    details:
      'It answers once the task is stored, and the task goes on if its caller hangs up. Proxies give up on `wait` after minutes, so follow the events of a long task.',
    input: taskInputSchema.extend({ id: newId, wait }),
    output: shapes.decision,
  },
  ask: {
    method: 'POST',
    path: '/questions',
    role: 'agent',
    summary: 'Have the agents argue and vote on a question',
    input: z.strictObject({
      id: newId,
      question: taskInputSchema.shape.description,
      capability: nameSchema.optional().describe('The record on which the positions are weighed.'),
      wait,
    }),
    output: shapes.decision,
  },
  task: {
    method: 'GET',
    path: '/tasks/{taskId}',
    role: 'viewer',
    summary: 'Read where a task stands',
    input: ofTask,
    output: shapes.decision,
  },
  trace: {
    method: 'GET',
    path: '/tasks/{taskId}/trace',
    role: 'viewer',
    summary: "Read a task's decision with its events",
    input: ofTask.extend({ after: z.int().min(0).default(0).describe('How many events to leave out.') }),
    output: z.object({ decision: shapes.decision, events: z.array(shapes.event) }),
  },
  events: {
    method: 'GET',
    path: '/events',
    role: 'viewer',
    summary: 'Follow the events of all tasks',
    details:
      'Server-sent events from every process that shares the store. Each id is a position: give the last one as `Last-Event-ID` or `after` to go on without a gap, on any server. A message without data only moves the position, and comes at least every 15 seconds. A task has come to rest at its `learned` event.',
    input: z.strictObject({
      after: z.int().min(0).optional().describe('A position. Left out, the stream starts now.'),
      taskId: nameSchema.optional(),
    }),
    output: shapes.feedItem,
    answer: 'events',
  },
  cancel: {
    method: 'POST',
    path: '/tasks/{taskId}/cancel',
    role: 'operator',
    summary: 'Stop a task and abort its agents',
    input: signed,
    output: shapes.decision,
  },
  verify: {
    method: 'GET',
    path: '/tasks/{taskId}/verification',
    role: 'viewer',
    summary: "Check a task's stored events against its seal",
    input: ofTask,
    output: shapes.verification,
  },
  evidence: {
    method: 'GET',
    path: '/tasks/{taskId}/evidence',
    role: 'viewer',
    summary: "Export a task's signed evidence",
    input: ofTask.extend({ format: z.enum(exportFormats).default('json') }),
    output: z.string(),
    answer: 'file',
  },
  publicKey: {
    method: 'GET',
    path: '/public-key',
    role: 'viewer',
    summary: 'Read the key that verifies every export',
    input: nothing,
    output: z.object({ pem: z.string() }),
  },
  replay: {
    method: 'POST',
    path: '/tasks/{taskId}/replay',
    role: 'viewer',
    summary: 'Decide a stored task again under other rules, calling no agent',
    input: ofTask.extend({
      policy: policySchema.optional().describe('Laid over the policy that the task ran under.'),
      without: z.array(nameSchema).max(200).optional().describe('The agents to leave out.'),
    }),
    output: shapes.replay,
  },
  escalations: {
    method: 'GET',
    path: '/escalations',
    role: 'viewer',
    summary: 'List what waits for a person, newest first',
    input: z.strictObject({
      before: z.int().optional().describe('The `next` of the page before.'),
      limit: z.int().min(1).max(MAX_PAGE).default(50).describe('How many tasks.'),
    }),
    output: z.object({
      escalations: z.array(shapes.escalation),
      tasks: z.array(shapes.summary).describe('The tasks that they belong to.'),
      next: z.int().optional().describe('Missing on the last page.'),
    }),
  },
  approve: {
    method: 'POST',
    path: '/tasks/{taskId}/approve',
    role: 'operator',
    summary: 'Let an escalated task go on',
    details: "Any ruling on the task of a backlog item is taken as that item's order, and answers at once.",
    input: ruling.extend({ wait }),
    output: shapes.decision,
  },
  reject: {
    method: 'POST',
    path: '/tasks/{taskId}/reject',
    role: 'operator',
    summary: 'End an escalated task as failed',
    input: ruling,
    output: shapes.decision,
  },
  reassign: {
    method: 'POST',
    path: '/tasks/{taskId}/reassign',
    role: 'operator',
    summary: 'Give an escalated subtask to an agent',
    input: ruling.extend({ agent: nameSchema, wait }),
    output: shapes.decision,
  },
  reportOutcome: {
    method: 'POST',
    path: '/tasks/{taskId}/outcome',
    role: 'operator',
    summary: 'Report how a result really turned out',
    input: ruling.extend({ quality: z.number().min(0).max(1), wait }),
    output: shapes.decision,
  },
} as const satisfies Record<string, Route>;
