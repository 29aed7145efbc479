import fc from 'fast-check';
import { expect, test } from 'vitest';
import { frontMatterOf, parsedAsYaml } from './front-matter.js';
import { outlineOf } from './outline.js';

test('the quick reading of simple front matter agrees with the YAML parser', () => {
  const value = fc.string({
    unit: fc.constantFrom('a', '1', 'ADR-1', 'null', ' ', '.', '/', '-', ', ', ':', '#'),
    maxLength: 4,
  });
  const line = fc
    .tuple(fc.constantFrom('id: ', 'Depends-On:  ', 'status: '), value, fc.boolean())
    .map(([key, text, isList]) => key + (isList ? `[${text}]` : text));

  fc.assert(
    fc.property(fc.array(line, { minLength: 1, maxLength: 2 }), (lines) => {
      const text = `---\n${lines.join('\n')}\n---\n`;
      const { frontMatter } = outlineOf(text);
      expect(frontMatterOf(text, frontMatter)).toEqual(parsedAsYaml(text, frontMatter));
    }),
    { numRuns: 1000 },
  );
});
