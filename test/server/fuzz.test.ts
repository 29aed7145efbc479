import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { z } from 'zod';
import { task, worker } from '../support/council.js';
import { temporaryFolder } from '../support/folders.js';
import { BACKLOG, risky, served } from './served.js';
import { workProject } from './work-project.js';

const RUNS = Number(process.env.FUZZ_RUNS ?? 12);

/** Words that name something stored, so that calls get past the first look-up, and words that trip parsers. */
const WORDS = [
  ...[
    't1',
    'held',
    'work',
    'ada',
    'coding',
    'grep',
    'FEAT-01-01',
    'IDEA-001',
    '2027-03-01',
    'BL-001',
    'BL-002',
  ],
  ...[
    '',
    ' ',
    '__proto__',
    'constructor',
    '\0',
    '\ud800',
    '%',
    '../x',
    '-x',
    '=1+1',
    '<b>|\n',
    'x'.repeat(300),
  ],
];
const NUMBERS = [0, 1, -1, 0.5, 2 ** 31, Number.MAX_SAFE_INTEGER, 1e308, 5e-324];

const word = fc.oneof(fc.constantFrom(...WORDS), fc.string({ unit: 'binary', maxLength: 20 }));

/** Mostly values that the schema allows, and now and then anything at all. */
function valuesOf(schema) {
  return fc.oneof(
    { weight: 15, arbitrary: shapedBy(schema) },
    { weight: 1, arbitrary: fc.jsonValue({ maxDepth: 2 }) },
  );
}

function shapedBy(schema) {
  const { type, properties, required = [], minimum = -5, maximum = 1e9 } = schema;

  if (schema.anyOf) return fc.oneof(...schema.anyOf.map(shapedBy));
  if (schema.enum || 'const' in schema) return fc.constantFrom(...(schema.enum ?? [schema.const]));
  if (type === 'string') return fc.oneof(fc.constantFrom(...WORDS.slice(0, 11)), word);
  if (type === 'boolean') return fc.boolean();
  if (type === 'array') return fc.array(valuesOf(schema.items), { maxLength: 3 });
  if (type === 'number' || type === 'integer') return fc.constantFrom(minimum, maximum, 1, 2, ...NUMBERS);
  if (!properties)
    return fc.dictionary(word, valuesOf(schema.additionalProperties ?? { type: 'string' }), { maxKeys: 2 });

  const fields = Object.entries(properties).map(([name, field]) => [name, valuesOf(field)]);
  return fc.record(Object.fromEntries(fields), { requiredKeys: required });
}

function requestsOf(path, { parameters, requestBody }) {
  const fields = shapedBy({
    properties: Object.fromEntries(parameters.map(({ name, schema }) => [name, schema])),
    required: parameters.filter(({ required }) => required).map(({ name }) => name),
  });
  const body = requestBody
    ? valuesOf(requestBody.content['application/json'].schema)
    : fc.constant(undefined);
  const textOf = (value) => (typeof value === 'string' ? value.toWellFormed() : JSON.stringify(value));

  return fc.tuple(fields, body).map(([values, json]) => {
    const filled = path.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(textOf(values[name])));
    const query = Object.entries(values).filter(([name]) => !path.includes(`{${name}}`));

    return {
      target: `${filled}?${new URLSearchParams(query.map(([name, value]) => [name, textOf(value)]))}`,
      json,
    };
  });
}

async function fuzz({ send, logs }, under = '/') {
  const { paths, components } = await (await send('/api/v1/openapi.json')).json();
  expect(JSON.stringify(paths), 'a pattern that only JavaScript reads').not.toMatch(/\\p\{/i);

  const checkerOf = ({ content }) => {
    const schema = { ...content['application/json']?.schema, $defs: components.schemas };
    return z.fromJSONSchema(JSON.parse(JSON.stringify(schema).replaceAll('components/schemas', '$defs')));
  };
  const statuses = [];

  for (const [path, operations] of Object.entries(paths).filter(([each]) => each.includes(under))) {
    for (const [method, operation] of Object.entries(operations)) {
      const [answer, refusal] = [operation.responses[200], operation.responses.default].map(checkerOf);

      for (const { target, json } of fc.sample(requestsOf(path, operation), RUNS)) {
        const response = await send(target, { method: method.toUpperCase(), json });
        const fault = logs.findLast(({ err }) => err)?.err.stack;
        expect(response.status, `${method} ${target} ${JSON.stringify(json)}\n${fault}`).toBeLessThan(500);
        statuses.push(response.status);

        if (response.headers.get('content-type') !== 'application/json') await response.body?.cancel();
        else (response.ok ? answer : refusal).parse(await response.json());
      }
    }
  }

  if (process.env.FUZZ_RUNS)
    console.info(
      `${statuses.length} requests, ${statuses.filter((status) => status === 200).length} of them answered 200`,
    );

  // A run that only met refusals would have shown nothing.
  expect(statuses.filter((status) => status === 200).length).toBeGreaterThan(statuses.length / 5);
}

describe('requests made from the OpenAPI document', () => {
  it('never get a 5xx, and each answer is as the document says', async () => {
    const speaker = (id) => worker(id, 0.8, { argue: () => ({ text: id }) });
    const { send, operator, logs } = await served({
      agents: ['ada', 'bob', 'cy'].map(speaker),
      files: BACKLOG,
      server: { limits: { requestsPerMinute: 1e9 } },
    });
    await operator.submit({ ...task(), wait: true });
    await operator.submit({ ...risky('held'), wait: true });
    await operator.postIdea({ text: 'Dark mode' });

    await fuzz({ send, logs });
  }, 900_000);

  it('never get a 5xx from items that are in review and asking', async () => {
    vi.stubEnv('XDG_STATE_HOME', temporaryFolder());
    onTestFinished(() => vi.unstubAllEnvs());

    const server = await served({ folder: workProject(['One', 'Ask']).folder });
    const states = async () => (await server.viewer.workStatus()).items.map(({ state }) => state);
    await server.operator.setCap({ maxUsd: 1 });
    await expect.poll(states, { timeout: 300_000, interval: 200 }).toEqual(['in review', 'asking']);
    await server.operator.stopWatcher();

    await fuzz(server, '/work/');
  }, 900_000);
});

describe('malformed JSON-RPC', () => {
  const anything = fc.oneof(word, fc.jsonValue({ maxDepth: 2 }));
  const some = (fields) =>
    fc.oneof(
      { weight: 6, arbitrary: fc.record(fields, { requiredKeys: [] }) },
      { weight: 1, arbitrary: anything },
    );

  const part = some({ text: anything, data: anything, kind: fc.constantFrom('text', 'data', 'file') });
  const message = fc.record(
    {
      messageId: word,
      parts: fc.array(part, { maxLength: 2 }),
      contextId: anything,
      metadata: some({ skill: anything }),
    },
    { requiredKeys: ['messageId', 'parts'] },
  );
  const params = some({
    message,
    id: anything,
    historyLength: anything,
    pageSize: anything,
    pageToken: anything,
    name: word,
  });
  const methods = [
    'SendMessage',
    'SendStreamingMessage',
    'GetTask',
    'ListTasks',
    'CancelTask',
    'message/send',
    'tools/call',
  ];
  const request = fc.record({
    jsonrpc: fc.constant('2.0'),
    id: fc.nat(),
    method: fc.constantFrom(...methods),
    params,
  });

  it('is refused where it is nested too deeply to print', async () => {
    const { send } = await served();
    const data = '['.repeat(100_000) + ']'.repeat(100_000);
    const body = `{"jsonrpc":"2.0","id":1,"method":"SendMessage","params":{"message":{"messageId":"m","parts":[{"data":${data}}]}}}`;

    const response = await send('/a2a', { method: 'POST', body, headers: { 'a2a-version': '1.0' } });
    expect((await response.json()).error.code).toBe(-32700);
  });

  it('never gets a 5xx from A2A or MCP', async () => {
    const { send, logs } = await served({ server: { limits: { requestsPerMinute: 1e9 } } });

    for (const json of [null, [], ...fc.sample(request, RUNS * 8)]) {
      const path = json?.method === 'tools/call' ? '/mcp' : '/a2a';
      const headers = {
        'a2a-version': json?.method?.includes('/') ? '0.3' : '1.0',
        accept: 'application/json, text/event-stream',
      };
      const response = await send(path, { json, headers });
      await response.text();

      const fault = logs.findLast(({ err }) => err)?.err.stack;
      expect(response.status, `${JSON.stringify(json)}\n${fault}`).toBeLessThan(500);
    }
  }, 900_000);
});
