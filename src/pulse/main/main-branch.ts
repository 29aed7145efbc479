import type { Git } from '../../system/git.js';
import type { PulseSettings } from '../settings.js';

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
  readonly #answers = new Map<string, { key: string; answer: Promise<unknown> }>();

  constructor(git: Git | undefined, settings: Pick<PulseSettings, 'remote' | 'main'>) {
    this.git = git;
    this.remote = settings.remote || 'origin';
    this.#name = settings.main;
  }

  async tips(): Promise<Tips> {
    const names = this.#name ? [this.#name] : ['main', 'master', 'trunk'];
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
