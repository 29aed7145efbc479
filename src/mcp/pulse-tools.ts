import { z } from 'zod';
import { statusToList } from '../pulse/artifacts/statuses.js';
import type { PrepareCopy } from '../pulse/gates/gate.js';
import type { Pulse } from '../pulse/pulse.js';
import { MEETINGS } from '../pulse/rhythm/agenda.js';
import { PHASES } from '../pulse/settings.js';
import { matching } from '../pulse/work/item.js';

export interface Tool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  description: string;
  input: Shape;
  effect: 'reads' | 'records' | 'acts in a checkout';
  run(pulse: Pulse, input: z.output<z.ZodObject<Shape>>, signal: AbortSignal): Promise<unknown>;
}

const id = z.string().describe('Such as FEATURE-001-002.');
const text = z.string().optional();
const phase = z.enum(PHASES);
const item = text.describe('The item at the gate. For coding and testing it defaults to your claim.');
const limit = z.int().positive().default(50);

const prepareCopy: PrepareCopy = async (copy) => (await import('../app/prepare-copy.js')).prepareCopy(copy);

function tool<Shape extends z.ZodRawShape>(definition: Tool<Shape>): Tool {
  return definition;
}

function firstOf<Thing>(things: Thing[], count: number): { total: number; items: Thing[] } {
  return { total: things.length, items: things.slice(0, count) };
}

/** Accepting, rejecting, deferring and signing are for people, and so are the commands that rewrite the backlog. */
export const TOOLS: Record<string, Tool> = {
  list: tool({
    description: 'Lists backlog items and decision records.',
    input: {
      type: text.describe('Such as feature, bug or adr.'),
      status: text.describe('Such as "in progress".'),
      limit,
    },
    effect: 'reads',
    async run(pulse, input) {
      const wanted = { type: input.type?.toLowerCase(), status: input.status && statusToList(input.status) };
      return firstOf(matching(await pulse.list(), wanted), input.limit);
    },
  }),
  ready: tool({
    description: 'Lists the items that can be claimed now, most urgent first.',
    input: { limit },
    effect: 'reads',
    run: async (pulse, input) => firstOf(await pulse.ready(), input.limit),
  }),
  show: tool({
    description: 'Shows an item, a decision record or an idea.',
    input: { id },
    effect: 'reads',
    run: (pulse, input) => pulse.show(input.id),
  }),
  search: tool({
    description: 'Finds the items, decision records and ideas that hold all of some words.',
    input: { query: z.string(), limit },
    effect: 'reads',
    run: async (pulse, input) => firstOf(await pulse.search(input.query), input.limit),
  }),
  context: tool({
    description: 'Gives what you need to work on one item: its criteria, decisions, exclusions and rules.',
    input: { id, budget: z.int().optional().describe('The most tokens to use. Default: 4000.') },
    effect: 'reads',
    run: async (pulse, input) => (await pulse.context(input.id, input)).text,
  }),
  claim: tool({
    description: 'Takes an item. Start only if the answer is "won", and tell the person about any overlap.',
    input: { id, files: z.array(z.string()).optional().describe('The paths or globs that you will touch.') },
    effect: 'acts in a checkout',
    run: (pulse, input) => pulse.claim(input.id, { files: input.files }),
  }),
  renew: tool({
    description: 'Extends your claim.',
    input: { id },
    effect: 'records',
    run: (pulse, input) => pulse.renew(input.id),
  }),
  release: tool({
    description: 'Gives your claim up without finishing the item.',
    input: { id },
    effect: 'records',
    run: (pulse, input) => pulse.release(input.id),
  }),
  done: tool({
    description: 'Puts an item in review, and gives the trailer that its commit must carry.',
    input: { id },
    effect: 'records',
    run: (pulse, input) => pulse.done(input.id),
  }),
  idea: tool({
    description:
      'Proposes something that is not in the backlog, and says what it repeats or runs into. Do not build it.',
    input: { text: z.string() },
    effect: 'records',
    run: (pulse, input) => pulse.idea(input.text),
  }),
  triage: tool({
    description: 'Lists the ideas that wait for a person to decide.',
    input: {},
    effect: 'reads',
    run: (pulse) => pulse.triage(),
  }),
  new: tool({
    description:
      'Starts a decision record (adr). A task, epic, feature or bug becomes an idea, for a person to accept.',
    input: { type: z.enum(['adr', 'task', 'epic', 'feature', 'bug']), title: z.string(), note: text },
    effect: 'acts in a checkout',
    run: (pulse, { type, title, note }) => pulse.create({ type, title, note }),
  }),
  spec: tool({
    description: "Starts an accepted item's own file from the template.",
    input: { id },
    effect: 'acts in a checkout',
    run: (pulse, input) => pulse.spec(input.id),
  }),
  set: tool({
    description: "Changes an item's status, title, epic, depends-on or files, or a key of its file.",
    input: { id, field: z.string(), value: z.string() },
    effect: 'acts in a checkout',
    run: (pulse, input) => pulse.set(input.id, input.field, input.value),
  }),
  check: tool({
    description: "Checks that the shared context holds together, and runs the team's fitness functions.",
    input: {},
    effect: 'acts in a checkout',
    run: (pulse, _, signal) => pulse.check({ signal }),
  }),
  gate: tool({
    description: "Checks a phase's gate, and names what is missing.",
    input: { phase, item },
    effect: 'acts in a checkout',
    async run(pulse, input, signal) {
      await pulse.startPhase(input.phase);
      return pulse.gate(input.phase, { item: input.item, signal, prepareCopy });
    },
  }),
  handoff: tool({
    description: 'Leaves a phase if its gate passes, and logs the crossing.',
    input: {
      phase,
      item,
      note: text.describe('What the next phase must know.'),
      skip: text.describe('A reason to cross without the gate.'),
    },
    effect: 'acts in a checkout',
    run: (pulse, input, signal) => pulse.handoff(input.phase, { ...input, signal, prepareCopy }),
  }),
  status: tool({
    description: "Posts the person's daily status.",
    input: { done: text, next: text, blocked: text },
    effect: 'records',
    run: (pulse, { done, next, blocked }) => pulse.status({ done, next, blocked }),
  }),
  digest: tool({
    description: "Sums up the team's statuses, claims, reviews and commits.",
    input: { days: z.number().optional() },
    effect: 'reads',
    run: (pulse, input) => pulse.digest(input),
  }),
  agenda: tool({
    description: 'Gives the agenda of a meeting.',
    input: { meeting: z.enum(MEETINGS) },
    effect: 'reads',
    run: (pulse, input) => pulse.agenda(input.meeting),
  }),
};
