import { z } from 'zod';
import { FormicaryError } from '../base/errors.js';
import { jsonIn } from '../base/json.js';
import { check } from '../base/validate.js';
import { runToEnd } from '../system/process-group.js';

const TIMEOUT_MS = 120_000;
const MAX_OUTPUT_BYTES = 2 ** 28;

/** A person's settings for a terminal would colour the JSON, or wait for an answer. */
const PLAIN = { GH_PROMPT_DISABLED: '1', NO_COLOR: '1', GH_FORCE_TTY: undefined, CLICOLOR_FORCE: undefined };

export interface GhResult {
  ok: boolean;
  stdout: string;
  /** Why it failed, in gh's words. */
  words: string;
}

/** Runs GitHub's own command in one folder. It holds the log-in, so no token passes through us. */
export class Gh {
  readonly #folder: string;
  readonly #signal: AbortSignal | undefined;
  readonly #timeoutMs: number;

  constructor(folder: string, signal?: AbortSignal, timeoutMs = TIMEOUT_MS) {
    this.#timeoutMs = timeoutMs;
    this.#folder = folder;
    this.#signal = signal;
  }

  async attempt(args: readonly string[], input?: string): Promise<GhResult> {
    const limit = AbortSignal.timeout(this.#timeoutMs);

    try {
      const run = await runToEnd(['gh', ...args], {
        cwd: this.#folder,
        env: { ...process.env, ...PLAIN },
        input,
        signal: this.#signal ? AbortSignal.any([this.#signal, limit]) : limit,
        maxOutputBytes: MAX_OUTPUT_BYTES,
      });
      if (run.kind === 'not_started') {
        return { ok: false, stdout: '', words: `${run.reason} Install it from https://cli.github.com.` };
      }
      return { ok: run.code === 0, stdout: run.stdout, words: (run.stderr || run.stdout).trim() };
    } catch (error) {
      if (!limit.aborted) throw error;
      return { ok: false, stdout: '', words: 'gh did not answer in time.' };
    }
  }

  async run(args: readonly string[], input?: string): Promise<string> {
    const { ok, stdout, words } = await this.attempt(args, input);
    if (!ok) throw refusal(words);
    return stdout.trim();
  }

  /** The schema gets `undefined` where gh printed nothing. */
  async json<Schema extends z.ZodType>(args: readonly string[], schema: Schema): Promise<z.output<Schema>> {
    return answerIn(await this.run(args), schema);
  }
}

export const account = z.object({ login: z.string() });

/** The flag that asks gh for a schema's fields. */
export const fieldsOf = (schema: z.ZodObject) => ['--json', Object.keys(schema.shape).join(',')];

export function answerIn<Schema extends z.ZodType>(json: string, schema: Schema): z.output<Schema> {
  const answer = check(schema, jsonIn(json), 'the JSON');
  if (answer.ok) return answer.value;

  const cause = `gh's answer could not be read: ${answer.problem.cause}`;
  throw new FormicaryError('forge_failed', cause, 'Update gh, and try again.');
}

export function refusal(words: string): FormicaryError {
  return new FormicaryError('forge_failed', words || 'gh failed.', '\nMend that, and try again.');
}

/** The start of a `gh api` call for a path inside the repository that `url` (its own, or a pull request's) is in. */
export function apiCall(url: string, path: string): string[] {
  const { hostname, pathname } = new URL(url);
  const [, owner, name] = pathname.split('/');
  return ['api', `repos/${owner}/${name}/${path}`, '--hostname', hostname];
}
