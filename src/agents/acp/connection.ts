import { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type ClientApp,
  type ClientContext,
  type InitializeResponse,
  ndJsonStream,
  PROTOCOL_VERSION,
  RequestError,
} from '@agentclientprotocol/sdk';
import manifest from '../../../package.json' with { type: 'json' };
import { messageOf } from '../../base/errors.js';
import { type StartOptions, startProcessGroup } from '../../system/process-group.js';
import { type Failure, providerFailure } from '../faults.js';
import { failureOf, MAX_REASON } from '../program.js';
import { faultIn } from '../provider-faults.js';

const AUTH_REQUIRED = -32000;
/** How long a program whose output has closed is given to exit, so that its code can be told. */
const EXIT_MS = 1000;

/** Two copies of OpenCode that start at the same moment race for their database, and one exits. */
const LOST_RACE = /database is locked/;
const MAX_STARTS = 4;

type Options = StartOptions & { app: ClientApp; signal: AbortSignal };
type Talk = (agent: ClientContext, greeting: InitializeResponse) => Promise<Failure | undefined>;

/** Starts a program, greets it, lets `talk` use it, and ends it. Gives why that failed, if it did. */
export async function withProgram(
  line: readonly string[],
  options: Options,
  talk: Talk,
): Promise<Failure | undefined> {
  let hasTalked = false;

  for (let starts = 1; ; starts++) {
    const failure = await startOnce(line, options, (...words) => {
      hasTalked = true;
      return talk(...words);
    });
    const hasLostRace = !hasTalked && LOST_RACE.test(failure?.reason ?? '');
    if (!hasLostRace || starts === MAX_STARTS || options.signal.aborted) return failure;
  }
}

async function startOnce(
  line: readonly string[],
  { app, ...start }: Options,
  talk: Talk,
): Promise<Failure | undefined> {
  const [program = ''] = line;
  const { child, ended, close } = startProcessGroup(line, start);
  let stderr = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-MAX_REASON);
  });

  const connection = app.connect(
    ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>),
  );
  // A daemon that it left behind could hold its output open.
  void ended.then(() => sleep(EXIT_MS, undefined, { ref: false })).then(() => connection.close());
  let hasGreeted = false;

  try {
    const greeting = await connection.agent.request('initialize', {
      protocolVersion: PROTOCOL_VERSION,
      clientInfo: { name: 'formicary', version: manifest.version },
      // It works on its own folder with its own tools, inside whatever confines it.
      clientCapabilities: {},
    });
    if (greeting.protocolVersion !== PROTOCOL_VERSION) {
      const reason = `${program} speaks version ${greeting.protocolVersion} of the protocol, and Formicary ${PROTOCOL_VERSION}.`;
      return { reason, setupFault: true };
    }

    hasGreeted = true;
    return await talk(connection.agent, greeting);
  } catch (error) {
    if (error instanceof RequestError) return refusal(program, error);

    const ending = await Promise.race([ended, sleep(EXIT_MS, undefined, { ref: false })]);
    const failure = ending
      ? failureOf(program, ending, [stderr])
      : { reason: `${program} failed: ${messageOf(error)}` };
    if (hasGreeted || ending?.kind === 'not_started') return failure;

    return {
      reason: `${failure.reason}\nDoes this command line speak the Agent Client Protocol?`,
      setupFault: true,
    };
  } finally {
    connection.close();
    await close();
  }
}

/** An error in place of an answer is never the model's work. Gemini CLI gives the provider's status as its code. */
function refusal(program: string, { code, message, data }: RequestError): Failure {
  const details = data === undefined ? '' : ` ${JSON.stringify(data)}`;
  const said = `${message}${details}`.slice(0, MAX_REASON);
  if (code === AUTH_REQUIRED)
    return providerFailure(`${program} is not logged in: ${said}`, { kind: 'unauthorized' });

  const reason = `${program} failed: ${said}`;
  const fault = faultIn(said, code) ?? (/APIError/.test(details) && { kind: 'unavailable' as const });
  return fault ? providerFailure(reason, fault) : { reason, setupFault: true };
}
