import { type ASTNode, Environment } from '@marcbachmann/cel-js';
import { z } from 'zod';
import { messageOf, suggest } from '../base/errors.js';
import type { Position } from './agent.js';
import { withinCpuTime } from './cpu-time.js';
import { nameSchema, type Subtask } from './task.js';

const MAX_RULES = 200;
const MAX_SHIFT = 0.2;
/** Nested loops, or a pattern that backtracks on an agent's text, would otherwise hold up the whole process. */
const RULE_DEADLINE_MS = 250;

/** What a rule can read. A figure that is unknown is missing, so a rule that needs it cannot be evaluated. */
export interface Facts {
  task: { id: string; kind: string; description: string };
  subtask: Subtask;
  agent: { id: string; skills: string[]; score: number };
  position: Position;
  attempt: number;
  inputs: Record<string, unknown>;
  spent: { usd?: number; tokens?: number };
}

const FIELDS = new Map<string, string[]>(
  Object.entries({
    task: ['id', 'kind', 'description'],
    subtask: ['id', 'capability', 'description', 'dependsOn'],
    agent: ['id', 'skills', 'score'],
    position: ['agent', 'text', 'confidence', 'costUsd', 'evidence', 'attacks', 'supports'],
    spent: ['usd', 'tokens'],
  } satisfies { [Name in keyof Facts]?: (keyof Facts[Name])[] }),
);

const environment = new Environment()
  .registerVariable('task', 'map')
  .registerVariable('subtask', 'map')
  .registerVariable('agent', 'map')
  .registerVariable('position', 'map')
  .registerVariable('attempt', 'dyn')
  .registerVariable('inputs', 'map')
  .registerVariable('spent', 'map');

const condition = z
  .string()
  .max(2000)
  .superRefine((expression, context) => {
    const remedy = remedyFor(expression);
    if (remedy) context.addIssue(remedy);
  });

const boundarySchema = z.strictObject({
  id: nameSchema,
  require: condition,
  /** Without it, the boundary holds at both moments. */
  at: z.enum(['position', 'execution']).optional(),
  reason: z.string().optional(),
});

const preferenceSchema = z.strictObject({
  id: nameSchema,
  when: condition,
  strength: z.number().min(-MAX_SHIFT).max(MAX_SHIFT),
});

export const constitutionSchema = z.strictObject({
  boundaries: z.array(boundarySchema).max(MAX_RULES).default([]),
  preferences: z.array(preferenceSchema).max(MAX_RULES).default([]),
});

export type Constitution = z.output<typeof constitutionSchema>;
export type ConstitutionInput = z.input<typeof constitutionSchema>;
export type Moment = 'position' | 'execution';

export interface Violation {
  rule: string;
  detail: string;
}

/** The first boundary that `facts` cross. One that cannot be evaluated is crossed. */
export function findViolation(
  { boundaries }: Constitution,
  moment: Moment,
  facts: Facts,
): Violation | undefined {
  for (const { id, require, at = moment, reason } of boundaries) {
    if (at !== moment) continue;

    const result = evaluate(require, facts);
    if (result === false) return { rule: id, detail: reason ?? `it requires ${require}` };
    if (result !== true) return { rule: id, detail: `it cannot be evaluated: ${result.fault}` };
  }
  return undefined;
}

/** The change of strength from every preference that holds. One that cannot be evaluated changes nothing. */
export function preferenceShift({ preferences }: Constitution, facts: Facts): number {
  return preferences
    .filter(({ when }) => evaluate(when, facts) === true)
    .reduce((shift, { strength }) => shift + strength, 0);
}

/** What an expression needs before it can be a condition, if anything. */
function remedyFor(expression: string): string | undefined {
  const { error, type } = environment.check(expression);
  if (error) return `Mend the CEL expression: ${firstLine(error)}`;
  if (type !== 'bool' && type !== 'dyn') return 'Give an expression that is true or false';

  // A misspelt field would pass for a missing figure, and so switch off a preference or a rule behind `has()`.
  for (const { variable, field } of fieldsReadIn(environment.parse(expression).ast)) {
    const known = FIELDS.get(variable);
    if (known && !known.includes(field)) return `There is no ${variable}.${field}. ${suggest(field, known)}`;
  }
  return undefined;
}

function fieldsReadIn(tree: unknown): { variable: string; field: string }[] {
  if (Array.isArray(tree)) return tree.flatMap(fieldsReadIn);
  if (typeof tree !== 'object' || tree === null) return [];

  const { op, args } = tree as ASTNode;
  if (op === '.' && args[0].op === 'id') return [{ variable: args[0].args, field: args[1] }];
  return fieldsReadIn(args);
}

const compiled = new Map<string, ReturnType<Environment['parse']>>();

function evaluate(expression: string, facts: Facts): boolean | { fault: string } {
  try {
    const run = compiled.get(expression) ?? environment.parse(expression);
    compiled.set(expression, run);

    // Through JSON, so that `has()` is false for a figure that is undefined.
    const known = JSON.parse(JSON.stringify(facts));
    const result: unknown = withinCpuTime(RULE_DEADLINE_MS, () => run(known));
    return typeof result === 'boolean' ? result : { fault: 'it is neither true nor false' };
  } catch (error) {
    return { fault: firstLine(error) };
  }
}

function firstLine(error: unknown): string {
  return messageOf(error).split('\n')[0] ?? '';
}
