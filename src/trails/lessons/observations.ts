import { z } from 'zod';
import { redact } from '../../base/redaction.js';
import { idSchema, scopedSchema, timeSchema } from '../inputs.js';

/** Why a command could not run. A red test run or an empty search is none of these. */
export const CAUSES = [
  'no-program',
  'not-executable',
  'no-module',
  'no-subcommand',
  'no-option',
  'needs-program',
  'no-path',
] as const;

export type Cause = (typeof CAUSES)[number];

const WORD = String.raw`[\w.~/@-][\w./@:+-]*`;
const NAME = new RegExp(`^${WORD}(?: ${WORD}){0,4}$`);
const MAX_NAME = 100;

/** Whether a lesson may quote this: a path, or a program with its subcommand and one option. */
export function isName(text: string): boolean {
  return text.length <= MAX_NAME && NAME.test(text) && redact(text) === text;
}

const name = z.string().refine(isName, 'Give a path, or a program with its subcommand and one option');

const observationSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('failed'), subject: name, cause: z.enum(CAUSES) }),
  /** `fix` did the job that `subject` could not. */
  z.object({ kind: z.literal('fixed'), subject: name, fix: name }),
  z.object({ kind: z.literal('worked'), subject: z.string() }),
]);

/** What came of one command or path, its `subject`. */
export type Observation = z.output<typeof observationSchema>;

const reportSchema = z.object({
  /** A lesson needs the same failure in two sessions. */
  session: idSchema,
  /** Forgetting this task, or this user, erases what it taught. */
  taskId: idSchema,
  user: idSchema.optional(),
  /** A report whose key is known changes nothing. */
  key: idSchema.optional(),
  /** Now by default. */
  at: timeSchema.optional(),
  /** In the order that they were made. */
  observations: z.array(observationSchema),
});

export type SessionReport = z.input<typeof reportSchema>;

export const learningSchema = scopedSchema.extend({ reports: z.array(reportSchema) });
export const dismissalSchema = scopedSchema.extend({ subject: z.string() });

export type LessonFact =
  { type: 'observed'; session: string; observations: Observation[] } | { type: 'dismissed'; subject: string };
