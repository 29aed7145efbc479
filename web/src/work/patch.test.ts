import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../../test/support/folders.js';
import { changeOf } from './patch.js';

function gitDiff(folder, before, after) {
  writeFileSync(join(folder, 'a'), before);
  writeFileSync(join(folder, 'b'), after);
  return spawnSync('git', ['diff', '--no-index', '--no-ext-diff', '--no-color', 'a', 'b'], {
    cwd: folder,
    encoding: 'utf8',
  }).stdout;
}

const linesIn = ({ blocks }) => blocks.flatMap(({ lines }) => lines);

test("each line of git's diff has the numbers under which the files hold it, whatever it looks like", () => {
  const folder = temporaryFolder();
  const line = fc.constantFrom(
    'a',
    'b',
    '',
    ' ',
    '-- a',
    '++ b',
    '@@ -1 +1 @@',
    'diff --git a/x b/x',
    '\\ c',
    'new file mode 100644',
  );
  const file = fc.array(line, { maxLength: 30, size: 'max' });

  fc.assert(
    fc.property(file, file, fc.constantFrom('\n', '\r\n'), fc.boolean(), (before, after, end, isTrimmed) => {
      const patch = gitDiff(
        folder,
        ...[before, after].map((lines) => lines.map((each) => each + end).join('')),
      );
      const change = changeOf(isTrimmed ? `${patch.trimEnd()}\n` : patch);

      for (const each of linesIn(change)) {
        if (each.before) expect(before[each.before - 1].trim()).toBe(each.code.trim());
        if (each.after) expect(after[each.after - 1].trim()).toBe(each.code.trim());
      }
      expect(change.added - change.removed).toBe(after.length - before.length);
      expect(change.notes).toEqual([]);
    }),
  );
});

test('what draws nothing is named: a character that turns the text round, a missing line break, binary content', () => {
  const folder = temporaryFolder();

  expect(linesIn(changeOf(gitDiff(folder, '', 'if (\u202eadmin)')))).toMatchObject([
    { code: 'if (‹U+202E›admin)', remark: 'no line break at the end' },
  ]);
  expect(changeOf(gitDiff(folder, '', '\0'))).toMatchObject({ blocks: [], notes: ['binary, not shown'] });
});
