import type { z } from 'zod';
import { eitherOf, FormicaryError, suggest } from './errors.js';

export interface Problem {
  path: PropertyKey[];
  cause: string;
  remedy: string;
}

export type Checked<Value> = { ok: true; value: Value } | { ok: false; problem: Problem };

/** Checks input at an edge, and words its first problem for a person. `subject` names the whole input. */
export function check<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  subject: string,
): Checked<z.output<Schema>> {
  const result = schema.safeParse(input);
  if (result.success) return { ok: true, value: result.data };

  // Reporting the input slows every parse, so only a failed one is repeated with it.
  const { issues } = schema.safeParse(input, { reportInput: true }).error ?? result.error;

  // A misspelt key also makes the right one missing, and the misspelling is the cause.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? (issues[0] as z.core.$ZodIssue);
  return { ok: false, problem: explain(issue, schema, subject) };
}

/** As `check`, but throws `invalid_input`. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  subject: string,
): z.output<Schema> {
  const result = check(schema, input, subject);
  if (result.ok) return result.value;

  const { path, cause, remedy } = result.problem;
  throw new FormicaryError('invalid_input', path.length ? `In ${subject}, ${cause}` : cause, remedy, {
    path,
  });
}

function explain(issue: z.core.$ZodIssue, root: z.ZodType, subject: string): Problem {
  const { path, input } = issue;
  const name = path.join('.') || subject;

  if (issue.code === 'unrecognized_keys') {
    const key = issue.keys[0] ?? '';
    const known = keysAt(root, path);
    const remedy = known.length ? suggest(key, known) : 'Remove it.';
    return { path: [...path, key], cause: `${[...path, key].join('.')} is not a known key.`, remedy };
  }
  if (issue.code === 'invalid_union') {
    const meant = issue.errors.find((issues) => issues[0] && !isWrongShape(issues[0]))?.[0];
    if (meant) return explain({ ...meant, path: [...path, ...meant.path] }, root, subject);
  }

  const cause = input === undefined ? `${name} is missing.` : `${name} cannot be ${describe(input)}.`;
  return { path, cause, remedy: remedyFor(issue) };
}

function isWrongShape(issue: z.core.$ZodIssue): boolean {
  return issue.code === 'invalid_type' && issue.path.length === 0;
}

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  tuple: 'a list',
  object: 'keys with values',
  record: 'keys with values',
};

function remedyFor(issue: z.core.$ZodIssue): string {
  switch (issue.code) {
    case 'invalid_value':
      return `Use ${eitherOf(issue.values.map(String))}.`;
    case 'invalid_type':
      return `Give ${typeName(issue.expected)}.`;
    case 'too_small':
      return `Give ${issue.inclusive ? 'at least' : 'more than'} ${amount(issue.minimum, issue.origin)}.`;
    case 'too_big':
      return `Give ${issue.inclusive ? 'at most' : 'less than'} ${amount(issue.maximum, issue.origin)}.`;
    case 'invalid_key':
      return issue.issues[0] ? remedyFor(issue.issues[0]) : issue.message;
    case 'invalid_union': {
      const types = issue.errors
        .flat()
        .flatMap((each) => ('expected' in each ? [typeName(each.expected)] : []));
      return types.length ? `Give ${eitherOf([...new Set(types)])}.` : issue.message;
    }
    default:
      return issue.message.replace(/(?<![.?])$/, '.');
  }
}

function typeName(expected: string): string {
  return TYPE_NAMES[expected] ?? `a ${expected}`;
}

function amount(limit: number | bigint, origin: string): string {
  const unit = { string: ' character', array: ' item' }[origin];
  return unit ? `${limit}${unit}${limit === 1 ? '' : 's'}` : String(limit);
}

function describe(input: unknown): string {
  if (input === null) return 'empty';
  if (Array.isArray(input)) return `a list of ${input.length}`;
  if (typeof input === 'string') return JSON.stringify(input.length > 60 ? `${input.slice(0, 60)}…` : input);
  return typeof input === 'object' ? 'these keys' : String(input);
}

/** The keys that `schema` allows at `path`, looking through wrappers, lists and unions. */
function keysAt(schema: z.core.$ZodType, path: readonly PropertyKey[]): string[] {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  const [key, ...rest] = path;

  if ('innerType' in def) return keysAt(def.innerType, path);
  if (def.type === 'pipe') return [...keysAt(def.in, path), ...keysAt(def.out, path)];
  if (def.type === 'union') return [...new Set(def.options.flatMap((option) => keysAt(option, path)))];
  if (def.type === 'array') return keysAt(def.element, rest);
  if (def.type === 'record') return keysAt(def.valueType, rest);
  if (def.type !== 'object') return [];
  if (key === undefined) return Object.keys(def.shape);

  const child = def.shape[String(key)];
  return child ? keysAt(child, rest) : [];
}
