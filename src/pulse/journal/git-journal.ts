import { setTimeout as sleep } from 'node:timers/promises';
import { FormicaryError } from '../../base/errors.js';
import type { Git } from '../../system/git.js';
import { Chain } from './chain.js';
import { decode, encode, type PulseEvent } from './events.js';
import type { Decide, Journal } from './journal.js';
import { settle } from './settle.js';

const NETWORK = { timeoutMs: 20_000 };
const MAX_ATTEMPTS = 200;
/** A push can fail while another holds the ref's lock. Only repeated failure at one tip is a refusal. */
const MAX_REFUSALS = 6;
const MAX_FETCHES = 3;

/** Fetching into no ref lets many processes of one clone fetch at once. */
const INTO_NO_REF = [
  '--quiet',
  '--no-tags',
  '--no-write-fetch-head',
  '--no-auto-gc',
  '--no-recurse-submodules',
  '--refmap=',
];

const AUTHOR = {
  GIT_AUTHOR_NAME: 'pulse',
  GIT_AUTHOR_EMAIL: 'pulse@formicary.invalid',
  GIT_COMMITTER_NAME: 'pulse',
  GIT_COMMITTER_EMAIL: 'pulse@formicary.invalid',
};

interface Tips {
  /** The end of what was recorded in this clone. Empty where there is no such ref. */
  local: string;
  /** The end of the remote's journal, as last seen. */
  shared: string;
}

type Push = { kind: 'pushed' | 'overtaken' | 'unreachable' } | { kind: 'refused'; reason: string };

/**
 * A chain of commits with empty trees, whose messages hold the events. Every append is a compare-and-swap:
 * on the remote's ref where the remote answers, and otherwise on the local one, which worktrees share.
 */
export class GitJournal implements Journal {
  readonly #git: Git;
  readonly #remote: string | undefined;
  readonly #offline: boolean;
  readonly #ref: string;
  readonly #sharedRef: string;
  readonly #chain: Chain;
  #wasReached = false;
  #emptyTree?: string;

  constructor(git: Git, options: { namespace: string; remote?: string; offline: boolean }) {
    this.#git = git;
    this.#chain = new Chain(git);
    this.#remote = options.remote;
    this.#offline = options.offline;
    this.#ref = `${options.namespace}/journal`;
    this.#sharedRef = `${options.namespace}/shared`;
  }

  async read(): Promise<PulseEvent[]> {
    return this.#eventsAt(await this.#tips());
  }

  async refresh(): Promise<boolean> {
    if (!this.#remote) return true;

    try {
      return (await this.append(() => [])).confirmed;
    } catch (error) {
      // Someone who may only read, such as CI, has learned all there is.
      if (error instanceof FormicaryError && error.code === 'remote_refused') return true;
      throw error;
    }
  }

  async append(decide: Decide, { needsRemote = false } = {}): Promise<{ confirmed: boolean }> {
    const guess = this.#wasReached ? await this.#appendUnasked(decide) : undefined;
    if (guess?.kind === 'pushed') return { confirmed: true };
    if (guess && (needsRemote || (await this.#keep(guess.tips, guess.added)))) return { confirmed: false };

    let isOnline = this.#remote !== undefined && !this.#offline;
    let refusals = 0;

    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const known = await this.#tips();
      const fetched: string | undefined = isOnline ? await this.#fetch(known.shared) : undefined;
      isOnline = fetched !== undefined;

      const tips = { ...known, shared: fetched ?? known.shared };
      const events = await this.#eventsAt(tips);
      const added = await decide(events);
      const kept = needsRemote && this.#remote ? [] : added;

      if (isOnline) {
        const push = await this.#publish(tips, [
          ...events.filter(({ unconfirmed }) => unconfirmed),
          ...added,
        ]);
        if (push.kind === 'pushed') return { confirmed: true };

        refusals = push.kind === 'refused' ? refusals + 1 : 0;
        if (push.kind === 'refused' && refusals === MAX_REFUSALS) throw this.#refusal(push.reason);
        // The push may have arrived. The same nonces, kept here, make the next refresh find out.
        if (push.kind === 'unreachable' && (await this.#keep(tips, kept))) return { confirmed: false };
      } else if (await this.#keep(tips, kept)) {
        return { confirmed: this.#remote === undefined };
      }
      await sleep(Math.random() * Math.min(20 * 2 ** attempt, 500));
    }
    throw new FormicaryError(
      'journal_busy',
      `${this.#ref} could not be updated.`,
      'Check that git can write here, and try again.',
    );
  }

  /**
   * Where the remote answered before, it has seldom moved since, and the push itself finds out if it has.
   * Undefined if the remote must be asked first, as for an answer that records nothing.
   */
  async #appendUnasked(decide: Decide) {
    const tips = await this.#tips();
    const events = await this.#eventsAt(tips);
    const added = await Promise.resolve(events)
      .then(decide)
      .catch(() => []);
    if (added.length === 0) return undefined;

    const { kind } = await this.#publish(tips, [
      ...events.filter(({ unconfirmed }) => unconfirmed),
      ...added,
    ]);
    return kind === 'pushed' || kind === 'unreachable' ? { kind, tips, added } : undefined;
  }

  async #tips(): Promise<Tips> {
    const lines = await this.#git.lines(
      'for-each-ref',
      '--format=%(refname) %(objectname)',
      this.#ref,
      this.#sharedRef,
    );
    const tipOf = (ref: string) => lines.find((line) => line.startsWith(`${ref} `))?.split(' ')[1] ?? '';

    return { local: tipOf(this.#ref), shared: tipOf(this.#sharedRef) };
  }

  async #eventsAt({ local, shared }: Tips): Promise<PulseEvent[]> {
    const confirmed = await this.#chain.eventsAt(shared);
    const onlyHere = await this.#chain.eventsBetween(shared, local);
    if (onlyHere.length === 0) return [...confirmed];

    const settled = settle(confirmed, onlyHere);
    return [...confirmed, ...(this.#remote ? settled : settled.map(({ unconfirmed: _, ...event }) => event))];
  }

  /** The remote's tip, with its commits fetched; undefined if the remote does not answer. */
  async #fetch(lastSeen: string): Promise<string | undefined> {
    const remote = this.#remote ?? '';
    const listed = await this.#git.attempt(['ls-remote', remote, this.#ref], NETWORK);
    this.#wasReached = listed.ok;
    if (!listed.ok) return undefined;

    const tip =
      listed.stdout
        .split('\n')
        .find((line) => line.endsWith(`\t${this.#ref}`))
        ?.split('\t')[0] ?? '';
    // A remote that has lost the ref gets it back with the next push.
    if (tip === lastSeen || tip === '') return tip;

    if (!(await this.#fetchCommits(remote))) return undefined;

    await this.#swap(this.#sharedRef, lastSeen, tip);
    return tip;
  }

  /** A remote that has just answered is not taken for offline at one stumble, which would let two claims win. */
  async #fetchCommits(remote: string): Promise<boolean> {
    for (let attempt = 0; attempt < MAX_FETCHES; attempt++) {
      if ((await this.#git.attempt(['fetch', ...INTO_NO_REF, remote, this.#ref], NETWORK)).ok) return true;
    }
    return false;
  }

  async #publish(tips: Tips, events: readonly PulseEvent[]): Promise<Push> {
    if (events.length === 0) return { kind: 'pushed' };

    const commit = await this.#commit(tips.shared, events);
    const lease = `--force-with-lease=${this.#ref}:${tips.shared}`;
    const push = [
      'push',
      '--quiet',
      '--no-verify',
      '--no-follow-tags',
      lease,
      this.#remote ?? '',
      `${commit}:${this.#ref}`,
    ];
    const { ok, stderr } = await this.#git.attempt(push, NETWORK);

    if (!ok) {
      // An error does not say whether the push arrived. Only our own commit on the remote does.
      const tip = await this.#fetch(tips.shared);
      if (tip === undefined) return { kind: 'unreachable' };
      if (tip === tips.shared) return { kind: 'refused', reason: stderr };
      if (!(await this.#git.attempt(['merge-base', '--is-ancestor', commit, tip])).ok)
        return { kind: 'overtaken' };
    }

    await this.#swap(this.#sharedRef, tips.shared, commit);
    await this.#swap(this.#ref, tips.local, commit);
    return { kind: 'pushed' };
  }

  /** Records events in this clone alone. False if another process was faster. */
  async #keep({ local }: Tips, events: readonly PulseEvent[]): Promise<boolean> {
    return events.length === 0 || this.#swap(this.#ref, local, await this.#commit(local, events));
  }

  async #commit(parent: string, events: readonly PulseEvent[]): Promise<string> {
    this.#emptyTree ??= await this.#git.run(['mktree']);
    const subject = [...new Set(events.map(({ kind }) => kind))].join(', ');

    const lines = encode(events);
    const commit = await this.#git.run(
      ['commit-tree', '--no-gpg-sign', this.#emptyTree, ...(parent ? ['-p', parent] : [])],
      { input: `${subject}\n\n${lines}`, env: AUTHOR },
    );

    this.#chain.extend(parent, commit, decode(lines));
    return commit;
  }

  async #swap(ref: string, expected: string, commit: string): Promise<boolean> {
    return (await this.#git.attempt(['update-ref', ref, commit, expected])).ok;
  }

  #refusal(reason: string): FormicaryError {
    return new FormicaryError(
      'remote_refused',
      `${this.#remote} refused a push to ${this.#ref}, so nothing was recorded:\n${reason}\n`,
      'Allow pushes to refs/pulse/*, name another remote in pulse.remote, or add --offline.',
    );
  }
}
