import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { worker } from '../support/council.js';
import { projectWith, script } from './project.js';

const TASK = 'Rotate the signing certificate of the billing service';

/** Scripted: it always takes the same route, and returns the hint that it got. */
const operator = worker('operator', 0.8, {
  listTools: () =>
    ['fetch_cert', 'install_cert', 'weather'].map((id) => ({ id, kind: 'tool', description: id })),
  execute: ({ hint }) => ({
    output: hint ?? 'no hint',
    calls: ['fetch_cert', 'install_cert'].map((capability) => ({ capability, ok: true })),
  }),
});

test('a committed task teaches reputation and trails, and the next leader gets the hint', async () => {
  const { run, json } = await projectWith([operator]);

  expect(await run(['run', TASK])).toMatchObject({ exitCode: 0, stdout: 'no hint' });
  expect((await run(['run', TASK])).stdout).toContain('fetch_cert');
  expect(await json('agents')).toMatchObject([{ id: 'operator', overall: { attempts: 2, successes: 2 } }]);
});

test('a route that the check rejects is not hinted, and the leader is told why', async () => {
  const check = script('console.error("The certificate has expired."); process.exit(1)');
  const { run, json } = await projectWith([operator], { check });

  const { exitCode, stdout, stderr } = await run(['run', TASK]);

  expect([exitCode, stdout]).toEqual([1, '']);
  expect(stderr).toContain(
    'the check did not pass. The check ended with exit 1. The certificate has expired.',
  );
  expect((await json('trails', 'hint', TASK)).route).toEqual([]);
});

test('a late outcome corrects reputation and trails alike', async () => {
  const { run, json } = await projectWith([operator]);
  await run(['run', TASK, '--id', 't1']);

  expect((await run(['outcome', 't1', 'bad'])).exitCode).toBe(0);

  expect(await json('agents')).toMatchObject([{ overall: { attempts: 1, successes: 0 } }]);
  expect(await json('trails', 'log')).toMatchObject([{ outcome: 'abandoned' }]);
});

test('a check gets the result on stdin, and each capability can have its own', async () => {
  const wantsOperator = script('process.exit(JSON.parse(fs.readFileSync(0)).leader === "operator" ? 0 : 1)');
  const check = { default: ['no-such-program'], overrides: { Certificates: wantsOperator } };
  const { json } = await projectWith([operator], { check });

  expect((await json('run', TASK, '--capability', 'certificates')).status).toBe('committed');
  expect((await json('run', TASK)).detail).toContain('no-such-program could not be started');
});

async function webhookServer(statuses) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ headers: request.headers, body: await text(request) });
    response.writeHead(statuses.shift() ?? 200).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  return { requests, url: `http://127.0.0.1:${server.address().port}/hook` };
}

test("an escalation reaches its target's webhook, signed, after a failure, with agents' text as text", async () => {
  const { url, requests } = await webhookServer([500]);
  const { run } = await projectWith([operator], {
    check: script('console.log("<!channel>"); process.exit(1)'),
    policy: { escalationTarget: 'desk' },
    webhooks: { desk: { urlEnv: 'HOOK', secretEnv: 'SECRET' } },
  });

  await run(['run', TASK], { env: { HOOK: url, SECRET: 'shared' } });
  const [first, { headers, body }] = requests;

  expect(body).toBe(first.body);
  expect(headers['formicary-signature']).toBe(
    `sha256=${createHmac('sha256', 'shared').update(body).digest('hex')}`,
  );
  expect(JSON.parse(body)).toMatchObject({
    text: expect.stringContaining('&lt;!channel&gt;'),
    escalation: { reason: 'check_failed', target: 'desk' },
  });
});

test('a webhook that cannot be delivered is reported, and the escalation still waits', async () => {
  const settings = {
    policy: { quorum: { default: 'human_in_the_loop' } },
    webhooks: { operator: { urlEnv: 'HOOK' } },
  };
  const { run, json } = await projectWith([operator], settings);

  expect((await run(['run', TASK])).stderr).toContain(
    'The webhook of operator was not delivered: HOOK is not set.',
  );
  expect(await json('escalations')).toHaveLength(1);
});
