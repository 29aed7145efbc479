import { z } from 'zod';
import { idSchema, pinSchema, questionSchema, runSchema, scopedSchema } from '../../trails/inputs.js';
import type { Route } from './route.js';
import * as shapes from './trails-shapes.js';

const scoped = z.strictObject(scopedSchema.shape);
const question = z.strictObject(questionSchema.shape);

export const trailsRoutes = {
  graph: {
    method: 'GET',
    path: '/trails/graph',
    role: 'viewer',
    summary: 'Read the field of trails, with its pins',
    input: scoped,
    output: shapes.graph,
  },
  explain: {
    method: 'POST',
    path: '/trails/explain',
    role: 'viewer',
    summary: 'Read the hint for a task and why, leaving no trace',
    input: question,
    output: shapes.explanation,
  },
  trailsReport: {
    method: 'GET',
    path: '/trails/report',
    role: 'viewer',
    summary: 'Read what was used, and whether hints help',
    input: scoped,
    output: shapes.report,
  },
  runs: {
    method: 'GET',
    path: '/trails/runs',
    role: 'viewer',
    summary: 'List the latest runs that trails learned from',
    input: scoped.extend({
      search: z.string().max(200).optional().describe("Words of a run's id, task, user or calls."),
      skip: z.int().min(0).default(0).describe('How many of the latest to leave out.'),
      limit: z.int().min(1).max(500).default(20),
    }),
    output: z.object({ runs: z.array(shapes.loggedTask), total: z.int().describe('How many match.') }),
  },
  hint: {
    method: 'POST',
    path: '/trails/hint',
    role: 'agent',
    summary: 'Get the hint for a live run of your own',
    input: question.extend({ id: idSchema }),
    output: shapes.liveHint,
  },
  record: {
    method: 'POST',
    path: '/trails/runs',
    role: 'agent',
    summary: 'Teach trails a finished run of your own',
    details:
      'Its id is kept as `<token name>/<id>`, which is the `taskId` to forget. A tool that worked in it is registered, so that hints and pins can name it.',
    input: z.strictObject(runSchema.omit({ user: true, at: true }).shape),
    output: z.object({ added: z.boolean() }),
  },
  pin: {
    method: 'POST',
    path: '/trails/pins',
    role: 'operator',
    summary: 'Set the advice for a kind of task',
    input: z.strictObject(pinSchema.shape).extend({
      replace: z.boolean().default(true).describe('Whether it may take the place of a pin of its name.'),
    }),
    output: z.object({ name: z.string() }),
  },
  unpin: {
    method: 'DELETE',
    path: '/trails/pins',
    role: 'operator',
    summary: 'Remove a pin',
    input: scoped.extend({ name: idSchema }),
    output: z.object({ removed: z.boolean() }),
  },
  forget: {
    method: 'POST',
    path: '/trails/forget',
    role: 'operator',
    summary: 'Erase one run, those of one user, or all, or take one tool out of every run',
    input: scoped
      .extend({
        taskId: idSchema.optional(),
        user: idSchema.optional(),
        capability: idSchema.optional(),
        all: z.literal(true).optional(),
      })
      .refine(
        ({ taskId, user, capability, all }) => [taskId, user, capability, all].filter(Boolean).length === 1,
        'Give one of taskId, user, capability and all',
      ),
    output: z.object({ tasks: z.int() }),
  },
} as const satisfies Record<string, Route>;
