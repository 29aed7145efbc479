import { createInterface } from 'node:readline/promises';

/** Asks at a terminal. Without one, the answer is no. */
export async function consents(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) return false;

  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    terminal.once('close', () => resolve(''));
    terminal.question(`${question} [y/N] `).then(resolve, () => resolve(''));
  });

  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}
