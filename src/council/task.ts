import { z } from 'zod';

const MAX_SUBTASKS = 100;
const MAX_DESCRIPTION = 100_000;

export interface Subtask {
  id: string;
  /** The skill that it needs. `general` is open to every agent. */
  capability: string;
  description?: string;
  /** Ids of the subtasks whose outputs are its inputs. */
  dependsOn: string[];
}

/** No new attempt starts that would pass one of these. */
export interface Budget {
  usd?: number;
  tokens?: number;
  ms?: number;
}

export interface Task {
  id: string;
  /** A question is settled by argument and vote alone. Its one subtask is never executed. */
  kind: 'task' | 'question';
  description: string;
  subtasks: Subtask[];
  budget?: Budget;
  /** Where it runs, if not in the project's own folder. Only a council of that venue carries it on. */
  venue?: string;
}

/** Ids and capabilities end up in keys, file names and URLs, so they are one short line. */
export const nameSchema = z
  .string()
  .trim()
  .min(1)
  .max(200)
  .regex(/^\P{Cc}*$/u, 'Give one line of text');

export const budgetSchema = z.strictObject({
  usd: z
    .number()
    .nonnegative()
    .optional()
    .describe('The most that one task may spend on bids, votes, attempts and reviews.'),
  tokens: z
    .int()
    .nonnegative()
    .optional()
    .describe('No attempt starts whose estimate would take the task past this many.'),
  ms: z
    .int()
    .positive()
    .optional()
    .describe('The time for one task, which also cuts an attempt short. Waiting for a person uses none.'),
});

const subtaskSchema = z.strictObject({
  id: nameSchema,
  capability: nameSchema,
  description: z.string().max(MAX_DESCRIPTION).optional(),
  dependsOn: z.array(nameSchema).max(MAX_SUBTASKS).default([]),
});

export const subtasksSchema = z
  .array(subtaskSchema)
  .max(MAX_SUBTASKS)
  .superRefine((subtasks, context) => {
    const refuse = (path: PropertyKey[], input: string, message: string) =>
      context.addIssue({ code: 'custom', path, input, message });
    const ids = subtasks.map(({ id }) => id);

    subtasks.forEach(({ id, dependsOn }, index) => {
      if (ids.indexOf(id) < index) refuse([index, 'id'], id, 'Give each subtask its own id');
      if (id === '__proto__') refuse([index, 'id'], id, 'Choose another id');

      const stranger = dependsOn.find((other) => !ids.includes(other));
      if (stranger) refuse([index, 'dependsOn'], stranger, `Name one of the subtasks: ${ids.join(', ')}`);
      else if (ancestorsOf(id, subtasks).has(id))
        refuse([index, 'id'], id, 'It waits for itself: break the cycle');
    });
  });

export const taskInputSchema = z.strictObject({
  id: nameSchema.optional(),
  description: z.string().trim().min(1).max(MAX_DESCRIPTION),
  subtasks: subtasksSchema.default([]),
  budget: budgetSchema.optional(),
});

export type TaskInput = z.input<typeof taskInputSchema>;

function ancestorsOf(id: string, subtasks: readonly Subtask[]): Set<string> {
  const parentsOf = (child: string) => subtasks.find((subtask) => subtask.id === child)?.dependsOn ?? [];
  const ancestors = new Set(parentsOf(id));

  // A set's iterator also visits what is added on the way.
  for (const ancestor of ancestors) {
    for (const parent of parentsOf(ancestor)) ancestors.add(parent);
  }
  return ancestors;
}
