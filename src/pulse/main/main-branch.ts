import { FormicaryError } from '../../base/errors.js';
import { MINUTE_MS } from '../../base/time.js';
import type { Git } from '../../system/git.js';
import { FETCH, type Remote } from '../journal/remote.js';
import type { PulseSettings } from '../settings.js';

const LONG_FETCH = { timeoutMs: 10 * MINUTE_MS };

export const SHALLOW =
  'This clone is shallow, so items that were finished before its history starts look open.';

export interface Tips {
  /** The remote's main branch where there is one, since only that is protected and shared. */
  main?: { ref: string; commit: string };
  /** The branch that is checked out. */
  head?: { branch: string; commit: string };
}

/** The branch where finished work lands. What git says of a commit never changes, so it is asked once. */
export class MainBranch {
  readonly git: Git | undefined;
  readonly remote: string;
  readonly #name: string | undefined;
  readonly #offline: boolean;
  #isShallow: boolean;
  readonly #answers = new Map<string, { key: string; answer: Promise<unknown> }>();

  constructor(
    git: Git | undefined,
    settings: Pick<PulseSettings, 'remote' | 'main'>,
    state: { isShallow: boolean; offline: boolean },
  ) {
    this.#isShallow = state.isShallow;
    this.#offline = state.offline;
    this.git = git;
    this.remote = settings.remote || 'origin';
    this.#name = settings.main;
  }

  get isShallow(): boolean {
    return this.#isShallow;
  }

  async tips(): Promise<Tips> {
    const names = namesOfMain(this.#name);
    const remote = [...(this.#name ? [] : ['HEAD']), ...names].map(
      (name) => `refs/remotes/${this.remote}/${name}`,
    );
    const format = '--format=%(refname)%09%(objectname)%09%(symref)%09%(HEAD)';
    const refs = ((await this.git?.lines('for-each-ref', format, 'refs/heads', ...remote)) ?? []).map(
      (line) => {
        const [name = '', commit = '', target, mark] = line.split('\t');
        // The remote's HEAD only points at the branch.
        return { name, commit, ref: target || name, isHead: mark === '*' };
      },
    );

    const main = [...remote, ...names.map((name) => `refs/heads/${name}`)]
      .map((candidate) => refs.find(({ name }) => name === candidate))
      .find(Boolean);
    const head = refs.find(({ isHead }) => isHead);
    return {
      main: main && { ref: main.ref, commit: main.commit },
      head: head && { branch: head.name.slice('refs/heads/'.length), commit: head.commit },
    };
  }

  async ref(): Promise<string | undefined> {
    return (await this.tips()).main?.ref;
  }

  async isCheckedOut(): Promise<boolean> {
    const { main, head } = await this.tips();
    return main !== undefined && main.ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '') === head?.branch;
  }

  /** Fetches main if `remote` has just said that it moved. Gives git's words if that fails. */
  async follow({ name: remote, refs, defaultBranch }: Remote): Promise<string | undefined> {
    const { main } = await this.tips();
    const tracking = `refs/remotes/${remote}/`;
    const chosen = (await this.git?.ask('symbolic-ref', '--quiet', `${tracking}HEAD`))?.slice(
      tracking.length,
    );

    const candidates = this.#name ? [this.#name] : [chosen, defaultBranch, ...namesOfMain(undefined)];
    const name = candidates.find((each) => each && (each === chosen || refs?.has(`refs/heads/${each}`)));
    const tip = refs?.get(`refs/heads/${name}`);
    if (!this.git || !tip || (main?.ref === tracking + name && main.commit === tip)) return undefined;

    const fetched = await this.git.attempt(
      [...FETCH, remote, `+refs/heads/${name}:${tracking}${name}`],
      LONG_FETCH,
    );
    if (!fetched.ok) return fetched.stderr;

    // A clone that was pushed, and not cloned, does not know the remote's default branch.
    if (!chosen && name === defaultBranch)
      await this.git.ask('symbolic-ref', `${tracking}HEAD`, tracking + name);
    return undefined;
  }

  /** Fetches the history that a shallow clone lacks. False if it is still shallow. */
  async deepen(): Promise<boolean> {
    if (!this.git || !this.#isShallow) return true;

    if (!this.#offline) await this.git.attempt([...FETCH, '--unshallow', this.remote], LONG_FETCH);
    this.#isShallow = (await this.git.ask('rev-parse', '--is-shallow-repository')) === 'true';
    this.#answers.clear();
    return !this.#isShallow;
  }

  async requireWholeHistory(): Promise<void> {
    if (!(await this.deepen()))
      throw new FormicaryError('shallow_clone', SHALLOW, 'Run git fetch --unshallow.');
  }

  /** The last answer to `question`, if it was given for the same `key`. A failure is not kept. */
  remembered<Answer>(question: string, key: string, ask: () => Promise<Answer>): Promise<Answer> {
    const last = this.#answers.get(question);
    if (last?.key === key) return last.answer as Promise<Answer>;

    const answer = ask();
    this.#answers.set(question, { key, answer });
    answer.catch(() => this.#answers.delete(question));
    return answer;
  }
}

export function namesOfMain(named: string | undefined): string[] {
  return named ? [named] : ['main', 'master', 'trunk'];
}

/** Whether a branch holds what an agent wrote for `work`. */
export function isAttempt(branch: string | undefined): boolean {
  return branch?.startsWith('formicary/') ?? false;
}
