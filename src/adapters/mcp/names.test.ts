import fc from 'fast-check';
import { expect, test } from 'vitest';
import { exposedName } from './names.js';

const name = fc.oneof(
  fc.string({ unit: fc.constantFrom('a', '_', '.', ':'), maxLength: 4 }),
  fc.string({ unit: 'grapheme', maxLength: 60 }),
  fc.string({ maxLength: 2 }).map((end) => 'long'.repeat(20) + end),
);

test('an ordinary tool keeps its name, after its server', () => {
  expect(exposedName('git-hub', 'create_issue')).toBe('git-hub__create_issue');
});

test('an altered name stays readable, and is the same in every release', () => {
  expect(exposedName('docs', 'pages.search:v2')).toBe('docs_pages_search_v2_b5f1dd7b');
});

test("any names become distinct and legal, and fit 64 characters with the host's prefix", () => {
  const pairs = fc.uniqueArray(fc.tuple(name, name), {
    minLength: 50,
    selector: (pair) => JSON.stringify(pair),
  });

  fc.assert(
    fc.property(pairs, (tools) => {
      const exposed = tools.map(([server, tool]) => exposedName(server, tool));

      expect(new Set(exposed).size).toBe(tools.length);
      for (const each of exposed) expect(`mcp__formicary__${each}`).toMatch(/^[\w-]{17,64}$/);
    }),
  );
});
