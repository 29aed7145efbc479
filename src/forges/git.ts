import { mkdirSync, mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { FormicaryError } from '../base/errors.js';
import { Checkout, type GitPlace } from '../system/checkout.js';
import { Git } from '../system/git.js';
import { branchOf } from '../work/item.js';
import {
  type Combined,
  contains,
  type Landing,
  type Refs,
  type Repository,
} from '../work/ports/repository.js';

/** How the reflog's entry begins where we have moved a branch. */
export const OUR_MOVE = 'formicary';

const NETWORK = { timeoutMs: 120_000 };
const PLAIN_DIFF = ['diff', '--no-color', '--no-ext-diff', '--no-textconv', '--no-renames', '--no-relative'];
const GENERATED =
  /(^|\/)(dist|build|vendor|__snapshots__)\/|[.-]lock(b|\.json|\.yaml)?$|shrinkwrap\.json$|\.(sum|snap|map|min\.\w+)$/;

export interface MainSource {
  /** The clone may not have it. */
  remote: string;
  /** Main's name, where the settings give it. */
  named?: string;
  mainRef(): Promise<string | undefined>;
}

/** The project's repository, and plain git as its forge. */
export class GitRepository implements Repository {
  readonly #place: GitPlace;
  readonly #git: Git;
  readonly #source: MainSource;
  #mainRef: Promise<string | undefined> | undefined;
  #fetchedMain: string | undefined;
  #hasRemote: Promise<boolean> | undefined;
  #signs: Promise<boolean> | undefined;

  constructor(place: GitPlace, source: MainSource) {
    this.#place = place;
    this.#git = place.git;
    this.#source = source;
  }

  hasRemote(): Promise<boolean> {
    this.#hasRemote ??= this.#git.lines('remote').then((names) => names.includes(this.#source.remote));
    return this.#hasRemote;
  }

  async fetch(): Promise<boolean> {
    const { remote } = this.#source;
    if (!(await this.hasRemote())) return true;

    const main = this.#fetchedMain ?? (await this.#mainOnRemote());
    const names = [...(main ? [main] : []), branchOf('*')];
    const refspecs = names.map((name) => `+refs/heads/${name}:refs/remotes/${remote}/${name}`);
    const flags = [
      '--quiet',
      '--prune',
      '--no-tags',
      '--no-write-fetch-head',
      '--no-auto-gc',
      '--no-recurse-submodules',
    ];

    // Another process of this clone may be updating the same refs.
    const fetch = async () => (await this.#git.attempt(['fetch', ...flags, remote, ...refspecs], NETWORK)).ok;
    if (!((await fetch()) || (await fetch()))) return false;

    if (main && !this.#fetchedMain) {
      const head = `refs/remotes/${remote}/HEAD`;
      if (!this.#source.named)
        await this.#git.attempt(['symbolic-ref', head, `refs/remotes/${remote}/${main}`]);
      this.#fetchedMain = main;
      this.#mainRef = undefined;
    }
    return true;
  }

  async refs(): Promise<Refs> {
    const { ref, ...main } = await this.#main();
    const [local, remote] = ['refs/heads', `refs/remotes/${this.#source.remote}`].map(
      (folder) => `${folder}/${branchOf('')}`,
    ) as [string, string];

    const lines = await this.#git.lines(
      'for-each-ref',
      '--format=%(refname) %(objectname)',
      ref,
      local,
      remote,
    );
    const tips = lines.map((line) => line.split(' ') as [string, string]);
    const under = (folder: string) =>
      new Map(
        tips
          .filter(([name]) => name.startsWith(folder))
          .map(([name, tip]) => [name.slice(folder.length), tip]),
      );

    const commit = tips.find(([name]) => name === ref)?.[1];
    if (!commit) throw noMain();
    return { main: { ...main, commit }, branches: under(local), pushed: under(remote) };
  }

  mergeBase(one: string, other: string): Promise<string | undefined> {
    return this.#git.ask('merge-base', one, other);
  }

  parentOf(commit: string): Promise<string> {
    return this.#git.run(['rev-parse', `${commit}^`]);
  }

  async isOnBranch(commit: string): Promise<boolean> {
    return (
      (await this.#git.lines('for-each-ref', '--count=1', `--contains=${commit}`, 'refs/heads')).length > 0
    );
  }

  async changedFiles(from: string, to: string): Promise<string[]> {
    return (await this.#git.run([...PLAIN_DIFF, '--name-only', '-z', from, to])).split('\0').filter(Boolean);
  }

  async diff(from: string, to: string) {
    const flags = ['--src-prefix=a/', '--dst-prefix=b/', '--submodule=short'];
    const [files, text] = await Promise.all([
      this.changedFiles(from, to),
      this.#git.run([...PLAIN_DIFF, ...flags, from, to]),
    ]);

    // A file that changes its type has two sections under one header.
    const patches = new Map<string, string>();
    for (const section of text.split(/\n(?=diff --git )/)) {
      const [header = ''] = section.split('\n', 1);
      patches.set(header, `${patches.get(header) ?? ''}${section}\n`);
    }

    const ordered = [...patches.values()];
    return files.map((file, index) => ({
      file,
      patch: ordered[index] ?? '',
      isGenerated: GENERATED.test(file),
    }));
  }

  async unresolved(commit: string, files: readonly string[]): Promise<string[]> {
    const search = ['grep', '-l', '-z', '-E', '^(<{7}|>{7}) ', commit, '--', ...files];
    const found = (await this.#git.ask('--literal-pathspecs', ...search)) ?? '';
    return found
      .split('\0')
      .filter(Boolean)
      .map((name) => name.slice(commit.length + 1));
  }

  async combine(base: string, ours: string, theirs: string): Promise<Combined> {
    const scratch = mkdtempSync(join(tmpdir(), 'formicary-merge-'));
    const checkout = new Checkout(this.#place.gitDir, join(scratch, 'files'));
    mkdirSync(checkout.folder);

    try {
      await checkout.fill(ours);
      const labels = { [`GITHEAD_${ours}`]: 'ours', [`GITHEAD_${theirs}`]: 'theirs' };
      const { ok, stderr } = await checkout.attempt(['merge-recursive', base, '--', ours, theirs], labels);

      const unmerged = ok ? [] : await checkout.list('--unmerged');
      if (!ok && unmerged.length === 0)
        throw new Error(`git could not merge ${ours} and ${theirs}: ${stderr}`);
      if (!ok) await checkout.run('add', '--all', '--force');

      const conflicts = new Set(unmerged.map((entry) => entry.slice(entry.indexOf('\t') + 1)));
      return { tree: await checkout.run('write-tree'), conflicts: [...conflicts] };
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  }

  /** `commit-tree` does not read commit.gpgSign. */
  signs(): Promise<boolean> {
    this.#signs ??= this.#git
      .ask('config', '--type=bool', 'commit.gpgSign')
      .then((value) => value === 'true');
    return this.#signs;
  }

  async commit({ tree, parents, message, isScratch }: Parameters<Repository['commit']>[0]): Promise<string> {
    const signing = !isScratch && (await this.signs()) ? '--gpg-sign' : '--no-gpg-sign';
    const args = ['commit-tree', signing, tree, ...parents.flatMap((parent) => ['-p', parent])];
    return this.#git.run(args, { input: `${message.replaceAll('\0', '')}\n` });
  }

  async keep(ref: string, commit: string): Promise<void> {
    await this.#git.run(['update-ref', ref, commit]);
  }

  moveBranch(id: string, from: string | undefined, to: string): Promise<string | undefined> {
    return this.#move(branchOf(id), from, to);
  }

  async push(id: string, commit: string, replacing?: string): Promise<void> {
    const ref = `refs/heads/${branchOf(id)}`;
    const isThere = replacing && (await this.refs()).pushed.get(id) === replacing;
    const lease = isThere ? [`--force-with-lease=${ref}:${replacing}`] : [];

    await this.#git.run(
      ['push', '--quiet', '--no-follow-tags', ...lease, this.#source.remote, `${commit}:${ref}`],
      NETWORK,
    );
  }

  async land(from: string, to: string): Promise<Landing> {
    const { ref, branch } = await this.#main();
    const isRemote = ref.startsWith('refs/remotes/');
    const why = isRemote ? await this.#pushMain(branch, to) : await this.#move(branch, from, to);

    const isAway = isRemote && !(await this.fetch());
    const { commit } = (await this.refs()).main;
    // An error does not say whether a push arrived.
    if (!why || (await contains(this, commit, to))) return { kind: 'landed', note: await this.catchUp() };
    if (isAway) return { kind: 'refused', why: 'The remote does not answer.' };

    return commit === from ? { kind: 'refused', why } : { kind: 'main moved' };
  }

  async catchUp(): Promise<string | undefined> {
    const { name, branch, commit } = (await this.refs()).main;
    const local = await this.#git.ask('rev-parse', '--verify', '--quiet', `refs/heads/${branch}`);
    if (!local || (await contains(this, local, commit))) return undefined;

    const why = (await contains(this, commit, local))
      ? await this.#move(branch, local, commit)
      : `Your ${branch} has commits of its own.`;
    return why && `It is on ${name}, and not yet on your ${branch}. ${why} Pull when you are ready.`;
  }

  async #pushMain(branch: string, commit: string): Promise<string | undefined> {
    const { remote } = this.#source;
    const push = await this.#git.attempt(
      ['push', '--quiet', '--no-follow-tags', remote, `${commit}:refs/heads/${branch}`],
      NETWORK,
    );
    return push.ok
      ? undefined
      : `${remote} refused it. If ${branch} takes only pull requests, open one with work --pr.\n${push.stderr}`;
  }

  /** Where the branch is checked out, git itself moves it, and so refuses to overwrite an uncommitted edit. */
  async #move(branch: string, from: string | undefined, to: string): Promise<string | undefined> {
    const ref = `refs/heads/${branch}`;
    if (from === to) return undefined;

    const folder = from && (await this.#git.ask('for-each-ref', '--format=%(worktreepath)', ref));
    const { ok, stderr } = folder
      ? await new Git(folder).attempt(
          ['merge', '--quiet', '--ff-only', '--no-autostash', '--no-overwrite-ignore', to],
          { env: { GIT_REFLOG_ACTION: OUR_MOVE } },
        )
      : await this.#git.attempt(['update-ref', '--create-reflog', '-m', OUR_MOVE, ref, to, from ?? '']);

    if (ok) return undefined;
    return folder ? `${branch} is checked out in ${folder}, where it cannot be moved: ${stderr}` : stderr;
  }

  async #main(): Promise<{ ref: string; name: string; branch: string }> {
    this.#mainRef ??= this.#source.mainRef();
    const ref = await this.#mainRef;
    if (!ref) {
      this.#mainRef = undefined;
      throw noMain();
    }

    const name = ref.replace(/^refs\/(heads|remotes)\//, '');
    return {
      ref,
      name,
      branch: ref.startsWith('refs/remotes/') ? name.slice(this.#source.remote.length + 1) : name,
    };
  }

  /** Main's name, if the remote has it. A clone that was pushed, and not cloned, has to ask for the default branch. */
  async #mainOnRemote(): Promise<string | undefined> {
    const { remote, named } = this.#source;
    const chosen = await this.#git.ask('symbolic-ref', '--quiet', `refs/remotes/${remote}/HEAD`);
    const given = named ?? chosen?.slice(`refs/remotes/${remote}/`.length);
    const guess = given ?? (await this.#main().catch(() => undefined))?.branch;

    const listing = ['ls-remote', '--symref', remote, 'HEAD', `refs/heads/${guess}`];
    const { stdout } = await this.#git.attempt(listing, NETWORK);
    const isThere = stdout
      .split('\n')
      .some((line) => line.endsWith(`\trefs/heads/${guess}`) && !line.startsWith('ref:'));
    const usual = named ? undefined : /^ref: refs\/heads\/(\S+)\tHEAD\n[\da-f]+\tHEAD/m.exec(stdout)?.[1];

    return isThere && (given || !usual) ? guess : usual;
  }
}

function noMain(): FormicaryError {
  const remedy = 'Commit to main, or name the branch in pulse.main.';
  return new FormicaryError('no_main_branch', 'There is no main branch for work to start from.', remedy);
}
