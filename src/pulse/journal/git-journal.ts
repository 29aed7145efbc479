import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { FormicaryError } from '../../base/errors.js';
import type { Git } from '../../system/git.js';
import { Chain } from './chain.js';
import type { Log } from './checkpoint.js';
import { decode, encode, type PulseEvent } from './events.js';
import type { AppendOptions, Decide, Journal, ReadOptions } from './journal.js';
import { JournalRefs, type Tips } from './refs.js';
import { FETCH, NETWORK, type Remote } from './remote.js';
import { settle } from './settle.js';

const MAX_ATTEMPTS = 200;
/** A push can fail while another holds the ref's lock. Only repeated failure at one tip is a refusal. */
const MAX_REFUSALS = 6;
const MAX_FETCHES = 3;

/** Fetching into no ref lets many processes of one clone fetch at once. */
const INTO_NO_REF = '--refmap=';

const AUTHOR = {
  GIT_AUTHOR_NAME: 'pulse',
  GIT_AUTHOR_EMAIL: 'pulse@formicary.invalid',
  GIT_COMMITTER_NAME: 'pulse',
  GIT_COMMITTER_EMAIL: 'pulse@formicary.invalid',
};

interface Options {
  /** The folder of the repository that its worktrees share. */
  gitFolder: string;
  namespace: string;
  /** The folder for its checkpoint. */
  cache: string;
  remote?: Remote;
  offline: boolean;
}

type Push = { kind: 'pushed' | 'overtaken' | 'unreachable' } | { kind: 'refused'; reason: string };

/**
 * A chain of commits with empty trees, whose messages hold the events. Every append is a compare-and-swap:
 * on the remote's ref where the remote answers, and otherwise on the local one, which worktrees share.
 */
export class GitJournal implements Journal {
  readonly #git: Git;
  readonly #remote: Remote | undefined;
  readonly #offline: boolean;
  readonly #refs: JournalRefs;
  readonly #chain: Chain;
  #lastTurn: Promise<unknown> = Promise.resolve();
  #emptyTree?: string;

  constructor(git: Git, { gitFolder, namespace, cache, remote, offline }: Options) {
    this.#git = git;
    this.#remote = remote;
    this.#offline = offline;
    this.#refs = new JournalRefs(git, gitFolder, namespace);
    this.#chain = new Chain(git, join(cache, 'checkpoint'));
  }

  async read({ short = false }: ReadOptions = {}): Promise<Log> {
    return this.#logAt(await this.#refs.tips(), short);
  }

  async refresh(): Promise<boolean> {
    if (!this.#remote) return true;

    try {
      return (await this.#appendAsked(() => [], { short: true })).confirmed;
    } catch (error) {
      // Someone who may only read, such as CI, has learned all there is.
      if (error instanceof FormicaryError && error.code === 'remote_refused') return true;
      throw error;
    }
  }

  /** The appends of one process take turns, since they would only overtake one another. */
  append(decide: Decide, options: AppendOptions = {}): Promise<{ confirmed: boolean }> {
    const appended = this.#lastTurn.then(() => this.#append(decide, options));
    this.#lastTurn = appended.catch(() => undefined);
    return appended;
  }

  /** Where the remote answered before, it has seldom moved since, and the push itself finds out if it has. */
  async #append(decide: Decide, options: AppendOptions): Promise<{ confirmed: boolean }> {
    if (!this.#remote?.refs || options.remote === 'unasked') return this.#appendAsked(decide, options);

    const tips = await this.#refs.tips();
    const log = await this.#logAt(tips, options.short);
    // A refusal, or an answer that records nothing, may rest on what is no longer so.
    const added = await Promise.resolve(log)
      .then(decide)
      .catch(() => []);
    const push = added.length > 0 ? await this.#publish(this.#remote, tips, log, added) : undefined;

    if (push?.kind === 'pushed') return { confirmed: true };
    if (push?.kind === 'unreachable' && (await this.#keep(tips, added, options))) return { confirmed: false };
    return this.#appendAsked(decide, options);
  }

  async #appendAsked(decide: Decide, options: AppendOptions): Promise<{ confirmed: boolean }> {
    let remote = this.#offline || options.remote === 'unasked' ? undefined : this.#remote;
    let refusals = 0;

    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const known = await this.#refs.tips();
      const fetched: string | undefined = remote && (await this.#fetch(remote, known.shared));
      if (fetched === undefined) remote = undefined;

      const tips = { ...known, shared: fetched ?? known.shared };
      const log = await this.#logAt(tips, options.short);
      const added = await decide(log);

      if (remote) {
        const push = await this.#publish(remote, tips, log, added);
        if (push.kind === 'pushed') return { confirmed: true };

        refusals = push.kind === 'refused' ? refusals + 1 : 0;
        if (push.kind === 'refused' && refusals === MAX_REFUSALS) throw this.#refusal(remote, push.reason);
        // The push may have arrived. The same nonces, kept here, make the next refresh find out.
        if (push.kind === 'unreachable' && (await this.#keep(tips, added, options)))
          return { confirmed: false };
      } else if (await this.#keep(tips, added, options)) {
        return { confirmed: this.#remote === undefined };
      }
      await sleep(Math.random() * Math.min(20 * 2 ** attempt, 500));
    }
    throw new FormicaryError(
      'journal_busy',
      `${this.#refs.local} could not be updated.`,
      'Check that git can write here, and try again.',
    );
  }

  async #logAt({ local, shared }: Tips, short = false): Promise<Log> {
    const logAt = (tip: string) => (short ? this.#chain.short(tip) : this.#chain.whole(tip));
    if (!this.#remote && !shared) return logAt(local);

    const onlyHere = await this.#chain.between(shared, local);
    if (onlyHere.length === 0) return logAt(shared);

    const { events: confirmed } = await this.#chain.whole(shared);
    const settled = settle(confirmed, onlyHere);
    return {
      events: [
        ...confirmed,
        ...(this.#remote ? settled : settled.map(({ unconfirmed: _, ...event }) => event)),
      ],
    };
  }

  /** The remote's tip, with its commits fetched; undefined if the remote does not answer. */
  async #fetch(remote: Remote, lastSeen: string): Promise<string | undefined> {
    const tip = await remote.tipOf(this.#refs.local);
    // A remote that has lost the ref gets it back with the next push.
    if (!tip || tip === lastSeen) return tip;

    // A remote that has just answered is not taken for offline at one stumble, which would let two claims win.
    for (let attempt = 0; attempt < MAX_FETCHES; attempt++) {
      const { ok } = await this.#git.attempt([...FETCH, INTO_NO_REF, remote.name, this.#refs.local], NETWORK);
      if (!ok) continue;

      await this.#refs.moveShared(lastSeen, tip);
      return tip;
    }
    return undefined;
  }

  /** Pushes what only this clone knows, and then `added`. */
  async #publish(remote: Remote, tips: Tips, log: Log, added: readonly PulseEvent[]): Promise<Push> {
    const events = [...log.events.filter(({ unconfirmed }) => unconfirmed), ...added];
    if (events.length === 0) {
      // What was recorded here has all met its like on the remote, and must not be settled again.
      if ((await this.#chain.between(tips.shared, tips.local)).length > 0)
        await this.#refs.moveLocal(tips.local, tips.shared);
      return { kind: 'pushed' };
    }

    const ref = this.#refs.local;
    const commit = await this.#commit(tips.shared, events);
    const options = [
      '--quiet',
      '--no-verify',
      '--no-follow-tags',
      `--force-with-lease=${ref}:${tips.shared}`,
    ];
    const { ok, stderr } = await this.#git.attempt(
      ['push', ...options, remote.name, `${commit}:${ref}`],
      NETWORK,
    );

    if (!ok) {
      // An error does not say whether the push arrived. Only our own commit on the remote does.
      const tip = await this.#fetch(remote, tips.shared);
      if (tip === undefined) return { kind: 'unreachable' };
      if (tip === tips.shared) return { kind: 'refused', reason: stderr };
      if (!(await this.#git.attempt(['merge-base', '--is-ancestor', commit, tip])).ok)
        return { kind: 'overtaken' };
    }

    await this.#refs.moveBoth(tips, commit);
    return { kind: 'pushed' };
  }

  /** Records events in this clone alone. False if another process was faster. */
  async #keep({ local }: Tips, events: readonly PulseEvent[], { remote }: AppendOptions): Promise<boolean> {
    if (events.length === 0 || (remote === 'needed' && this.#remote)) return true;
    return this.#refs.moveLocal(local, await this.#commit(local, events));
  }

  async #commit(parent: string, events: readonly PulseEvent[]): Promise<string> {
    this.#emptyTree ??= await this.#git.run(['mktree']);
    const subject = [...new Set(events.map(({ kind }) => kind))].join(', ');
    const lines = encode(events);

    const commit = await this.#git.run(
      ['commit-tree', '--no-gpg-sign', this.#emptyTree, ...(parent ? ['-p', parent] : [])],
      { input: `${subject}\n\n${lines}`, env: AUTHOR },
    );
    this.#chain.noteCommit(parent, commit, decode(lines));
    return commit;
  }

  #refusal({ name }: Remote, reason: string): FormicaryError {
    return new FormicaryError(
      'remote_refused',
      `${name} refused a push to ${this.#refs.local}, so nothing was recorded:\n${reason}\n`,
      'Allow pushes to refs/pulse/*, name another remote in pulse.remote, or add --offline.',
    );
  }
}
