import { onTestFinished } from 'vitest';
import { z } from 'zod';
import { openTrails } from '../../entries/trails.js';

export const TASK = 'Where is my parcel? It is order 1042';
export const ANSWER = 'It arrives on Monday.';

export const tools = [
  shopTool('find_order', 'Finds an order by its number', 'order', () => 'parcel 77'),
  shopTool('track_parcel', 'Tells where a parcel is', 'parcel', () => 'in Lyon'),
  shopTool('old_tracker', 'Tracks a parcel with the former carrier', 'parcel', () => {
    throw new Error('gone');
  }),
];

function shopTool(name, description, argument, run) {
  const schema = z.object({ [argument]: z.string() });
  return { name, description, schema, inputSchema: z.toJSONSchema(schema), run };
}

/** A result as a hand-written loop words it. */
export function runTool(name) {
  try {
    return { output: tools.find((tool) => tool.name === name).run(), isError: false };
  } catch (error) {
    return { output: `Error: ${error.message}`, isError: true };
  }
}

/** The scripted model's replies to one task: three requests of 110 tokens. */
export function workedTask(order = '1042') {
  return [
    { calls: [{ name: 'find_order', args: { order } }], usage: { cached: 60 } },
    {
      calls: [
        { name: 'old_tracker', args: { parcel: '77' } },
        { name: 'track_parcel', args: { parcel: '77' } },
      ],
    },
    { text: ANSWER },
  ];
}

/** Real trails in memory. `events` lists what their conversations were told. */
export async function watchedTrails(options = {}) {
  const real = await openTrails({ hints: { withhold: 0 }, ...options });
  onTestFinished(() => real.close());

  const events = [];
  const watch = (key) => {
    const conversation = real.conversation(key);
    const told = (type) => (event) => {
      events.push({ type, ...key, ...event });
      return conversation[type](event);
    };
    return overriding(conversation, {
      prompt: told('prompt'),
      returned: told('returned'),
      delivered: told('delivered'),
    });
  };
  return { trails: overriding(real, { conversation: watch }), events };
}

export function overriding(real, methods) {
  return new Proxy(real, { get: (_, name) => methods[name] ?? real[name] });
}

/** Makes the task's route well worn. */
export async function teach(trails, scope = undefined) {
  await trails.register(
    tools.map(({ name, description, inputSchema }) => ({ id: name, description, inputSchema })),
    { scope },
  );
  const calls = ['find_order', 'track_parcel'].map((capability) => ({ capability, ok: true }));

  for (let run = 0; run < 12; run++) {
    await trails.record({ id: `taught-${run}`, task: TASK, calls, outcome: 'accepted', scope });
  }
}
