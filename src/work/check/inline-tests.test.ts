import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withTestsOf } from './inline-tests.js';

const versions = {
  'a.rs': (code, claim) =>
    `/// \`\`\`\n/// assert!(${claim});\n/// \`\`\`\npub fn f<'a>() -> &'a str { ${code} }\n` +
    `mod inner {\n    fn g() { ${code}; }\n    #[cfg(test)]\n    mod tests {\n        fn t() { ${claim}; }\n    }\n}\n` +
    `struct S {\n    #[cfg(test)]\n    seen: u8,\n}\n#[cfg(test)]\nuse a::{b, c};\n` +
    `#[allow(unused)]\n#[cfg(all(test, unix))]\nmod tests { // }\n    fn t() { ${claim}; }\n}\nconst LAST: &str = ${code};\n`,
  'a.py': (code, claim) => `def f():\n    """\n    >>> f()\n    ${claim}\n    """\n    return ${code}\n`,
  'a.ts': (code, claim) => `export const f = ${code};\n\nif (import.meta.vitest) {\n  expect(${claim});\n}\n`,
};

test.each(Object.entries(versions))(
  "%s keeps one version's code and takes the other's tests",
  (path, version) => {
    const literal = (name) => fc.stringMatching(/^[{};#a ]{0,6}$/).map((text) => `"${name}${text}"`);
    const lines = (text) =>
      text
        .split('\n')
        .map((line) => line.trim())
        .filter(Boolean)
        .sort();

    fc.assert(
      fc.property(...['new', 'old', 'loose', 'strict'].map(literal), (code, oldCode, claim, oldClaim) => {
        const ours = version(code, claim);

        expect(withTestsOf(path, ours, version(oldCode, claim))).toBe(ours);
        expect(lines(withTestsOf(path, ours, version(oldCode, oldClaim)))).toEqual(
          lines(version(code, oldClaim)),
        );
      }),
    );
  },
);
