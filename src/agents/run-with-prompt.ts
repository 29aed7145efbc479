import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Finished, type RunOptions, runToEnd } from '../system/process-group.js';
import type { Turn } from './program.js';

const PLACEHOLDER = '{prompt}';
/** Linux takes 128 kB in one argument, and Windows 32 kB in all of them. */
const MAX_ARGUMENT_BYTES = process.platform === 'win32' ? 24_000 : 120_000;

/**
 * Runs a command line to its end, or gives nothing if it was stopped. The prompt replaces the placeholder, or
 * else goes to stdin. One that fits no argument goes to stdin and to a file, which the argument then names.
 */
export async function runWithPrompt(
  { line, prompt, start, cwd }: Turn,
  options: RunOptions & { signal: AbortSignal },
): Promise<Finished | undefined> {
  const fill = (argument: string) => line.map((word) => word.replaceAll(PLACEHOLDER, () => argument));
  const run = (words: readonly string[], input?: string) =>
    runToEnd(words, { ...start, ...options, input }).catch((error: unknown) => {
      if (options.signal.aborted) return undefined;
      throw error;
    });

  if (!line.some((word) => word.includes(PLACEHOLDER))) return run(line, prompt);

  // A leading space keeps a prompt that starts with a dash from being read as an option.
  const filled = fill(prompt.replace(/^-/, ' -'));
  if (filled.every(fitsAnArgument)) return run(filled);

  // Its own folder is the one place that a confined program, and any host's tool for reading, can reach.
  const folder = mkdtempSync(join(cwd, '.formicary-prompt-'));
  const file = join(folder, 'prompt.md');
  try {
    writeFileSync(join(folder, '.gitignore'), '*\n');
    writeFileSync(file, prompt);
    return await run(
      fill(
        `Your prompt is too long for an argument. Read all of it from standard input or from ${file} and follow it.`,
      ),
      prompt,
    );
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function fitsAnArgument(word: string): boolean {
  return Buffer.byteLength(word) <= MAX_ARGUMENT_BYTES && !word.includes('\0');
}
