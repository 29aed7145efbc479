// Turns WorkBench's recorded runs into the two workloads of the live study, `pilot` and `confirm`.
//
//   node bench/study/workload.js <WorkBench as a workload> <folder to write>
import { hash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const ROUNDS = 2;
const MAX_CHANGES = 2;
const START = Date.UTC(2026, 0, 1);
const INTERVAL_MS = 60_000;

const DIRECTORY = 'find_email_address';
const SEARCH_FOR_ID = {
  event_id: 'search_events',
  email_id: 'search_emails',
  customer_id: 'search_customers',
  task_id: 'search_tasks',
};
const READER_FOR_ID = {
  event_id: 'get_event_information_by_id',
  email_id: 'get_email_information_by_id',
  task_id: 'get_task_information_by_id',
};
const ADDRESSES = ['recipient', 'participant_email', 'assigned_to_email', 'new_value'];
/** Where an address is found when the task does not name the person. */
const SEARCH_FOR_ADDRESS = {
  participant_email: { capability: 'search_emails', field: 'sender' },
  recipient: { capability: 'search_events', field: 'participant_email' },
};
/** The recorded runs keep no results, so a task that branches on one cannot be put again. */
const BRANCHES = /\bif\b|most popular|least popular/i;

const [source, target] = process.argv.slice(2);
const read = (name) => readFileSync(join(source, name), 'utf8');
const withoutToolkit = (id) => id.split('.').at(-1);
const nameIn = (address) => address.split('.')[0];
const isAddress = ([name, value]) => ADDRESSES.includes(name) && /^[a-z]+\.[a-z]+@atlas\.com$/.test(value);
const mentions = (task, address) => new RegExp(`\\b${nameIn(address)}\\b`, 'i').test(task);
const shuffled = (items, keyOf) =>
  items.toSorted((a, b) => hash('sha256', keyOf(a)).localeCompare(hash('sha256', keyOf(b))));

// Each tool keeps the first sentence of its description and the names of its parameters.
const tools = JSON.parse(read('catalogue.json'));
const catalogue = tools.map(({ id, kind, description, inputSchema }) => {
  const parameters = Object.keys(inputSchema.properties).map((name) => [name, { type: 'string' }]);
  return {
    id: withoutToolkit(id),
    kind,
    description: description.split(/(?<=\.) /)[0],
    inputSchema: { type: 'object', properties: Object.fromEntries(parameters) },
  };
});

/** As in WorkBench's own runs by domain: the directory, and the whole of each toolkit that the task needs. */
function toolkitsFor(calls) {
  const toolkitOf = (id) => id.split('.')[0];
  const needed = [
    DIRECTORY,
    ...calls.filter(({ optional }) => !optional).map(({ capability }) => capability),
  ];
  const toolkits = tools
    .filter(({ id }) => needed.includes(withoutToolkit(id)))
    .map(({ id }) => toolkitOf(id));

  return tools.filter(({ id }) => toolkits.includes(toolkitOf(id))).map(({ id }) => withoutToolkit(id));
}

const runs = read('runs.jsonl')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line))
  .map(({ task, group, success, gold, calls }) => ({
    task,
    group,
    success,
    gold: gold.map(withoutToolkit),
    calls: calls.map(({ capability, ok, args }) => ({ capability: withoutToolkit(capability), ok, args })),
  }));

const changesOf = ({ calls, gold }) => calls.filter(({ capability, ok }) => ok && gold.includes(capability));
const staff = new Set(
  runs
    .filter(({ success }) => success)
    .flatMap(changesOf)
    .flatMap(({ args }) => Object.entries(args ?? {}).filter(isAddress))
    .map(([, address]) => address),
);

/** The task as a small world: its changes need the ids and addresses that only a look-up gives. */
function worldOf(run) {
  const { task, group } = run;
  const found = new Map();
  const find = (capability, record) =>
    found.set(capability, new Set(found.get(capability)).add(JSON.stringify(record)));
  const needed = new Set();

  const changes = changesOf(run).map(({ capability, args }) => {
    const keys = Object.entries(args).filter((entry) => entry[0] in SEARCH_FOR_ID || isAddress(entry));

    for (const [name, value] of keys) {
      if (name in SEARCH_FOR_ID) find(SEARCH_FOR_ID[name], { [name]: value });
      else if (mentions(task, value)) needed.add(value);
      else find(SEARCH_FOR_ADDRESS[name].capability, { [SEARCH_FOR_ADDRESS[name].field]: value });
    }
    return { capability, ok: true, args: Object.fromEntries(keys), result: 'Done.' };
  });

  const searches = Object.values(SEARCH_FOR_ID).map((capability) => ({
    capability,
    ok: true,
    result: `[${[...(found.get(capability) ?? [])]}]`,
    optional: !found.has(capability),
  }));
  const people = [...staff]
    .filter((address) => mentions(task, address))
    .map((address) => ({
      capability: DIRECTORY,
      ok: true,
      args: { name: nameIn(address) },
      result: address,
      optional: !needed.has(address),
    }));
  const readings = changes
    .flatMap(({ args }) => Object.entries(args).filter(([name]) => name in READER_FOR_ID))
    .map(([name, id]) => ({ capability: READER_FOR_ID[name], args: { [name]: id } }))
    .map((call) => ({ ...call, ok: true, result: JSON.stringify(call.args), optional: true }));
  const refusals = [{ capability: DIRECTORY, args: { employee: '' } }, ...readings, ...changes].map(
    ({ capability, args }) => ({
      capability,
      ok: false,
      result: `${Object.keys(args).join(' or ')} not found.`,
      optional: true,
    }),
  );

  const calls = [...searches, ...people, ...readings, ...changes, ...refusals];
  return { task, group, calls, available: toolkitsFor(calls) };
}

function canBePut(run) {
  const { task, success, gold } = run;
  const isShort = gold.length > 0 && gold.length <= MAX_CHANGES;
  return success && isShort && changesOf(run).length === gold.length && !BRANCHES.test(task);
}

const tasks = [...new Map(runs.filter(canBePut).map((run) => [run.task, run])).values()];
const groups = shuffled([...new Set(tasks.map(({ group }) => group))], String).map((group) =>
  shuffled(
    tasks.filter((run) => run.group === group),
    ({ task }) => task,
  ),
);

// A round has one task of each group, so a run that is stopped early is balanced. A group gives a further task only
// while it has more left to learn from than it has given.
const round = (place) => groups.filter((group) => group.length > 2 * place).map((group) => group[place]);
const sets = {
  confirm: Array.from({ length: ROUNDS }, (_, place) => round(place)).flat(),
  pilot: round(ROUNDS),
};

const heldOut = new Set(Object.values(sets).flatMap((set) => set.map(({ task }) => task)));
const history = shuffled(
  runs.filter(({ task }) => !heldOut.has(task)),
  JSON.stringify,
).map(({ task, success, calls }) => ({ task, success, calls, history: true }));

for (const [name, set] of Object.entries(sets)) {
  const lines = [...history, ...set.map(worldOf)].map(
    (run, index) => `${JSON.stringify({ ...run, at: START + index * INTERVAL_MS })}\n`,
  );

  mkdirSync(join(target, name), { recursive: true });
  writeFileSync(join(target, name, 'catalogue.json'), JSON.stringify(catalogue));
  writeFileSync(join(target, name, 'runs.jsonl'), lines.join(''));
  console.log(`${name}: ${set.length} tasks of ${new Set(set.map(({ group }) => group)).size} groups`);
}
console.log(
  `history: ${history.length} runs, of which ${history.filter(({ success }) => success).length} succeeded`,
);
