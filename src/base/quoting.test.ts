import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { escapeForSlack, quoteForShell, unescapeFromSlack } from './quoting.js';

test('a shell reads each quoted word back as it was', () => {
  const words = [...fc.sample(fc.string(), { numRuns: 500, seed: 1 }), 'two\nlines', '$(id)', '~', '*'];
  const script = `printf '%s\\0' ${words.map(quoteForShell).join(' ')}`;

  expect(execFileSync('sh', ['-c', script], { encoding: 'utf8' }).split('\0')).toEqual([...words, '']);
});

test('text for Slack holds no mark-up, and reads back as it was', () => {
  const text = '<!channel> &lt; <https://example.com|here>';

  expect(escapeForSlack(text)).not.toMatch(/[<>]/);
  expect(unescapeFromSlack(escapeForSlack(text))).toBe(text);
});
