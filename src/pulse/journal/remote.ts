import { mkdtempSync, rmdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { FormicaryError } from '../../base/errors.js';
import { MINUTE_MS } from '../../base/time.js';
import type { Git } from '../../system/git.js';

export const NETWORK = { timeoutMs: 20_000 };

/** A fetch that does nothing but what its refspec says. */
export const FETCH = [
  'fetch',
  '--quiet',
  '--no-tags',
  '--no-write-fetch-head',
  '--no-auto-gc',
  '--no-recurse-submodules',
];

/** A smaller difference may be the time that the answer took. */
const SAME_TIME_MS = 2 * MINUTE_MS;

/** Git's words in English, and the headers of an HTTP answer, for its date. */
const TRACED = { LC_ALL: 'C', GIT_TRACE_CURL: '1', GIT_TRACE_CURL_NO_DATA: '1' };
const REFUSED_LOGIN =
  /^(?:fatal: .*(?:Authentication failed|could not read (?:Username|Password)|returned error: 40[13]).*|\S+ Permission denied \(.*|Host key verification failed.*|\w+: Repository not found.*)/im;

/** A git remote, and what it said when it was last asked. */
export class Remote {
  readonly name: string;
  /** The commit of each ref that was asked for. Undefined unless the last question was answered. */
  refs?: ReadonlyMap<string, string>;
  /** The name of its default branch. */
  defaultBranch?: string;
  /** What to add to this machine's clock to get the remote's, which the whole team shares. */
  clockOffsetMs = 0;

  readonly #git: Git;
  readonly #url: string;
  readonly #alsoListed: readonly string[];

  /** `alsoListed` names refs that are asked for each time, since another question would cost another connection. */
  constructor(git: Git, name: string, url: string, alsoListed: readonly string[]) {
    this.#git = git;
    this.name = name;
    this.#url = url;
    this.#alsoListed = alsoListed;
  }

  /** An HTTP server dates its answer, and a shared folder dates its files. SSH tells no time. */
  get tellsTime(): boolean {
    return /^https?:/.test(this.#url) || this.#folder !== undefined;
  }

  get #folder(): string | undefined {
    const path = this.#url.replace(/^file:\/\//, '');
    return /^[^/]{2,}:/.test(path) ? undefined : resolve(this.#git.folder, path);
  }

  /** The commit of `ref`: empty if there is none, and undefined if the remote does not answer. */
  async tipOf(ref: string): Promise<string | undefined> {
    const { ok, stdout, stderr } = await this.#git.attempt(
      ['ls-remote', '--symref', this.name, ref, 'HEAD', ...this.#alsoListed],
      { ...NETWORK, env: TRACED },
    );
    this.refs = undefined;

    const refusal = ok ? undefined : REFUSED_LOGIN.exec(stderr)?.[0];
    if (refusal) {
      const cause = `${this.name} refused the log-in (${refusal.replace(/^fatal: /, '').trim()}).`;
      throw new FormicaryError('remote_login', cause, `Log in, so that git fetch ${this.name} asks nothing.`);
    }
    if (!ok) return undefined;

    const offset = (this.#timeOfAnswer(stderr) || Date.now()) - Date.now();
    this.clockOffsetMs = Math.abs(offset) > SAME_TIME_MS ? Math.round(offset) : 0;
    this.defaultBranch = /^ref: refs\/heads\/(\S+)\tHEAD$/m.exec(stdout)?.[1];
    this.refs = new Map(
      [...stdout.matchAll(/^(\w+)\t(.+)$/gm)].map(([, tip = '', name = '']) => [name, tip]),
    );

    const head = this.refs.get('HEAD');
    if (head) this.refs = new Map([...this.refs, [`refs/heads/${this.defaultBranch}`, head]]);
    return this.refs.get(ref) ?? '';
  }

  #timeOfAnswer(trace: string): number | undefined {
    const date = /<= Recv header: date: (.+)/i.exec(trace)?.[1];
    if (date) return Date.parse(date);

    if (!this.#folder) return undefined;
    try {
      const probe = mkdtempSync(join(this.#folder, '.pulse-clock-'));
      const { mtimeMs } = statSync(probe);
      rmdirSync(probe);
      return mtimeMs;
    } catch {
      // Someone who may only read makes no claim.
      return undefined;
    }
  }
}
