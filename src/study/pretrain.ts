import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { entryIn } from '../base/collections.js';
import { messageOf } from '../base/errors.js';
import { validate } from '../base/validate.js';
import { idSchema, pinSchema, runSchema, scopedSchema } from '../trails/inputs.js';
import { routeOf } from '../trails/learning/field.js';
import { cleaned } from '../trails/scope.js';
import type { Trails } from '../trails/trails.js';

const MAX_NAME = 60;

export const attemptedSchema = runSchema.pick({ calls: true, outcome: true, tokens: true });

type Attempted = z.input<typeof attemptedSchema>;
type Attempter = (job: { task: string; attempt: number }) => Promise<Attempted> | Attempted;
type Namer = (found: { task: string; route: string[] }) => Promise<string> | string;

const aFunction = <Type>() => z.custom<Type>((value) => typeof value === 'function', 'Give a function');

const optionsSchema = z.strictObject({
  ...scopedSchema.shape,
  /** Each is also the `whenToUse` of its pin. */
  tasks: z.array(pinSchema.shape.whenToUse).min(1),
  /** Makes one attempt and judges it. It gets no hint, so that agreement between attempts means something. */
  attempt: aFunction<Attempter>(),
  /** For each task. */
  attempts: z.int().min(2).max(1000).default(8),
  /** Attempts at once. */
  parallel: z.int().min(1).default(4),
  /** The share of accepted attempts that must take one route. */
  agreement: z.number().gt(0.5).max(1).default(0.6),
  /** Names a pin, usually by one model call. If it fails, the task is the name. */
  nameRoute: aFunction<Namer>().optional(),
});

export type PretrainOptions = z.input<typeof optionsSchema>;
type Options = z.output<typeof optionsSchema>;

export interface Pretrained {
  task: string;
  /** How many attempts were accepted. */
  accepted: number;
  /** The commonest route among accepted attempts, and how many took it. */
  route: string[];
  agreeing: number;
  /** The name of the pin. Undefined if the attempts did not converge. */
  pin: string | undefined;
  warnings: string[];
}

/**
 * Makes many attempts at each task, learns from all of them, and pins each route that they converge on. A route
 * becomes a `sequence` pin when at least two attempts, and the share `agreement` (0.6) of the accepted ones, took it.
 *
 * `attempt({ task, attempt })` does the task once, with no hint, and returns `{ calls, outcome, tokens }`. It is called
 * `attempts` (8) times for each task, `parallel` (4) at once, and must keep those apart, such as by a folder each.
 * `nameRoute({ task, route })` may name the pin; if it fails, the task is the name and the result has a warning.
 */
export async function pretrain(trails: Trails, given: PretrainOptions): Promise<Pretrained[]> {
  const options = validate(optionsSchema, given, 'the options');
  const results: Pretrained[] = [];

  for (const task of new Set(options.tasks)) {
    const warnings: string[] = [];
    const runs = await attemptAll(task, options, warnings);
    const routes = runs.filter(({ outcome }) => outcome === 'accepted').map(({ calls }) => routeOf(calls));

    await registerNew(trails, routes.flat(), options);
    await trails.recordMany(runs.map((run) => ({ ...run, task, id: randomUUID(), scope: options.scope })));

    const [route = [], ...others] = commonest(routes);
    const agreeing = routes.length && 1 + others.length;
    const result: Pretrained = { task, accepted: routes.length, route, agreeing, pin: undefined, warnings };

    const hasConverged = route.length > 0 && agreeing >= 2 && agreeing / routes.length >= options.agreement;
    results.push(hasConverged ? await pinned(trails, result, options) : result);
  }
  return results;
}

/** An attempt that throws says nothing about any route, so it is only a warning. */
async function attemptAll(task: string, options: Options, warnings: string[]): Promise<Attempted[]> {
  const runs: (Attempted | undefined)[] = Array.from({ length: options.attempts });
  const places = runs.keys();

  async function work(): Promise<void> {
    for (const place of places) {
      try {
        runs[place] = validate(
          attemptedSchema,
          await options.attempt({ task, attempt: place + 1 }),
          'the attempt',
        );
      } catch (error) {
        warnings.push(`Attempt ${place + 1}: ${messageOf(error)}`);
      }
    }
  }

  await Promise.all(Array.from({ length: Math.min(options.parallel, options.attempts) }, work));
  return runs.filter((run) => run !== undefined);
}

/** What has just worked exists, and only what is registered can be pinned. */
async function registerNew(trails: Trails, ids: readonly string[], { scope }: Options): Promise<void> {
  const known = new Set((await trails.catalogue({ scope })).map(({ id }) => id));
  const added = [...new Set(ids)].filter((id) => !known.has(id) && idSchema.safeParse(id).success);

  await trails.register(
    added.map((id) => ({ id })),
    { scope },
  );
}

function commonest(routes: readonly string[][]): string[][] {
  const alike = new Map<string, string[][]>();
  for (const route of routes) entryIn(alike, route.join('\n'), () => []).push(route);

  return [...alike.values()].sort((a, b) => b.length - a.length)[0] ?? [];
}

async function pinned(trails: Trails, result: Pretrained, options: Options): Promise<Pretrained> {
  const { task, route, warnings } = result;
  const { scope } = options;

  // A pin replaces one of the same name, and only an earlier pin for this very task should go.
  const { pins } = await trails.graph({ scope });
  const whenToUse = cleaned(task);
  const own = pins.find((pin) => pin.whenToUse === whenToUse && pin.mode === 'sequence');
  const name = own?.name ?? unused(await nameFor(result, options), pins);

  try {
    await trails.pin({ scope, name, mode: 'sequence', capabilities: route, whenToUse });
    return { ...result, pin: name };
  } catch (error) {
    return { ...result, warnings: [...warnings, `Not pinned: ${messageOf(error)}`] };
  }
}

async function nameFor({ task, route, warnings }: Pretrained, { nameRoute }: Options): Promise<string> {
  const tidy = (text: string) =>
    cleaned(text)
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .trim()
      .slice(0, MAX_NAME);

  try {
    return validate(idSchema, tidy(nameRoute ? await nameRoute({ task, route }) : task), 'the name');
  } catch (error) {
    warnings.push(`Not named: ${messageOf(error)}`);
    return tidy(task);
  }
}

function unused(wanted: string, pins: readonly { name: string }[]): string {
  let name = wanted;
  for (let count = 2; pins.some((pin) => pin.name === name); count++) name = `${wanted} ${count}`;
  return name;
}
