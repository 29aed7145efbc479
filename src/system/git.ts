import { execFile } from 'node:child_process';
import { FormicaryError } from '../base/errors.js';

export interface GitResult {
  ok: boolean;
  stdout: string;
  stderr: string;
}

interface GitOptions {
  input?: string;
  env?: Record<string, string>;
  timeoutMs?: number;
}

/** Git sets these for its hooks, where they would point every command at the hook's repository. */
const HOOK_VARIABLES = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

/** Runs git in one folder, and never lets it ask a question. */
export class Git {
  readonly folder: string;

  constructor(folder: string) {
    this.folder = folder;
  }

  attempt(args: readonly string[], { input, env, timeoutMs }: GitOptions = {}): Promise<GitResult> {
    const options = {
      cwd: this.folder,
      env: { ...process.env, ...HOOK_VARIABLES, GIT_TERMINAL_PROMPT: '0', ...env },
      maxBuffer: 2 ** 28,
      timeout: timeoutMs,
    };
    const plainOutput = ['-c', 'core.quotePath=false', '-c', 'log.showSignature=false'];

    return new Promise((resolve) => {
      const child = execFile('git', [...plainOutput, ...args], options, (error, stdout, stderr) =>
        resolve({ ok: !error, stdout: stdout.trimEnd(), stderr: stderr.trim() || (error?.message ?? '') }),
      );
      // Git may exit without reading; its exit code tells the story.
      child.stdin?.on('error', () => {}).end(input);
    });
  }

  /** The output, or undefined if git says no. */
  async ask(...args: string[]): Promise<string | undefined> {
    const { ok, stdout } = await this.attempt(args);
    return ok ? stdout : undefined;
  }

  async lines(...args: string[]): Promise<string[]> {
    return ((await this.ask(...args)) ?? '').split('\n').filter(Boolean);
  }

  async run(args: readonly string[], options?: GitOptions): Promise<string> {
    const { ok, stdout, stderr } = await this.attempt(args, options);
    if (ok) return stdout;

    const command = args.find((word) => /^[a-z][a-z-]*$/.test(word));
    throw new FormicaryError('git_failed', `git ${command} failed: ${stderr}`, '\nMend that, and try again.');
  }
}
