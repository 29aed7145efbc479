import { expect, test } from 'vitest';
import { z } from 'zod';
import { temporaryFolder } from '../../test/support/folders.js';
import { locateProject } from './locate.js';
import { readSection } from './yaml-file.js';

const schema = z.strictObject({
  rounds: z.int().default(2),
  agents: z.array(z.strictObject({ id: z.string() })).default([]),
});

function read(text) {
  const files = text === undefined ? {} : { 'formicary.yaml': text };
  return readSection(locateProject(temporaryFolder(files), {}), 'policy', schema);
}

test.each([undefined, '', '# nothing yet\n', 'policy:\n', 'policy:\n  rounds:\n', 'other: 1\n'])(
  '%j gives the defaults',
  (text) => expect(read(text)).toEqual({ rounds: 2, agents: [] }),
);

test('a BOM, CRLF, comments and blank lines change nothing', () => {
  expect(read('\uFEFF# ours\r\npolicy:\r\n\r\n  rounds: 3 # more\r\n').rounds).toBe(3);
  expect(read('# ours\rpolicy:\r  rounds: 3\r').rounds).toBe(3);
});

test.each([
  ['policy:\n  rounds: many\n', 'formicary.yaml:2: policy.rounds cannot be "many". Give a number.'],
  ['policy:\n\n  round: 1\n', 'formicary.yaml:3: policy.round is not a known key. Did you mean "rounds"?'],
  ['policy:\n  agents:\n    - id: a\n    - {}\n', 'formicary.yaml:4: policy.agents.1.id is missing.'],
  ['policy:\n  rounds: 1\n  rounds: 2\n', 'formicary.yaml:3: Map keys must be unique.'],
  [Buffer.from('policy:\n  agents: [{ id: Café }]\n', 'latin1'), 'formicary.yaml:2: this is not UTF-8 text.'],
  [Buffer.from('\uFEFFpolicy: {}', 'utf16le'), 'formicary.yaml:1: this is not UTF-8 text.'],
  [Buffer.from('policy: {}', 'utf16le'), 'formicary.yaml:1: this is not UTF-8 text.'],
  ['policy: *nowhere\n', 'Unresolved alias'],
])('%j is refused at its line', (text, message) => {
  expect(() => read(text)).toThrow(message);
});
