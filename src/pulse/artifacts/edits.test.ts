import fc from 'fast-check';
import { expect, test } from 'vitest';
import { metadataOf } from '../markdown/fields.js';
import { singleLine } from '../markdown/inline.js';
import { outlineOf } from '../markdown/outline.js';
import { backlogRows } from './backlog.js';
import { withFacts, withRows } from './backlog-edits.js';
import { withField } from './document-edits.js';
import { withTotalsKept } from './totals.js';

const saving = fc
  .tuple(fc.constantFrom('', '\uFEFF'), fc.constantFrom('\n', '\r\n'), fc.constantFrom('', '\n'))
  .map(
    ([mark, lineEnd, last]) =>
      (text) =>
        mark + (text + last).replaceAll('\n', lineEnd),
  );

const awkwardText = fc
  .string({
    unit: fc.constantFrom(...'ab1 |\\*_`~[]()<>!&#=-:"\'ü😀\n', '<!--', '-->', '&lt;', '<br>'),
    minLength: 1,
  })
  .map(singleLine)
  .filter((text) => /[ab]/.test(text));

const noise = fc.constantFrom(
  '',
  'Some prose.\n',
  '<!-- | BL-1 | x | Open | -->\n',
  '```\n| BL-1 | x | Open |\nStatus: open\n```\n',
);

const rowStyle = fc.record({
  pad: fc.constantFrom('', ' ', '   ', '\t'),
  marks: fc.constantFrom('', '**', '`'),
  rest: fc.constantFrom('', '|', '| a \\| b |', '| a | surplus | Open |'),
});

const rowsIn = (text) => backlogRows(outlineOf(text));

test("a change of a row's status changes only that word", () => {
  fc.assert(
    fc.property(
      fc.array(rowStyle, { minLength: 1 }),
      fc.nat(),
      noise,
      saving,
      (styles, pick, before, save) => {
        const target = pick % styles.length;
        const backlog = (word) => {
          const rows = styles.map(
            ({ pad, marks, rest }, index) =>
              `|${pad}BL-${index}${pad}| Open it |${pad}${marks}${index === target ? word : 'Open'}${marks}${pad}${rest}`,
          );
          return save(
            `# Backlog\n\n${before}\n| ID | Title | Status | Notes |\n|-|-|-|-|\n${rows.join('\n')}`,
          );
        };

        expect(withFacts(backlog('Open'), new Map([[`BL-${target}`, { status: 'in review' }]]))).toBe(
          backlog('In review'),
        );
      },
    ),
  );
});

test("a change of a file's status changes only that word, in each form of metadata", () => {
  const form = fc.constantFrom(
    '---\nown:   1 # keep\nstatus:   %  # why\n---\n# T',
    "<!-- note -->\n---\nStatus: '%'\nlist:\n  - a\n---\n# T",
    '# T\n\n> **ID**: X | **Status**: % | **Priority**: P1',
    '# T\n\n**Status:** %  ',
    '# T\n\n- Status: **%**',
    '# T\n\n| Key | Value |\n|-|-|\n| Status |  %  |',
    '# T\n\n## Status\n\n%\n\nAmended later.',
  );
  const words = fc.constantFrom(['proposed', 'accepted'], ['Proposed', 'Accepted'], ['PROPOSED', 'ACCEPTED']);

  fc.assert(
    fc.property(form, words, noise, saving, (template, [old, changed], after, save) => {
      const file = (word) => save(`${template.replace('%', word)}\n\n## Context\n\n${after}Status: proposed`);
      expect(withField(file(old), ['status'], 'accepted')).toBe(file(changed));
    }),
  );
});

test('any text that is written into a field reads back the same', () => {
  const form = fc.constantFrom(
    '---\nowner: x\nlast: 1\n---',
    '---\nowner:\nlast: 1\n---',
    '---\nlast: 1\n---',
    '# T\n**Owner:** x\nLast: 1',
    '# T\n\nLast: 1',
  );

  fc.assert(
    fc.property(form, awkwardText, saving, (template, value, save) => {
      const text = withField(save(template), ['owner'], value);
      const fields = metadataOf(text, outlineOf(text)).fields.map((field) => [field.key, field.value]);
      expect(Object.fromEntries(fields)).toEqual({ owner: value, last: '1' });
    }),
    { numRuns: 500 },
  );
});

test('a new row only adds to the file, keeps its line ends, and reads back with any title', () => {
  fc.assert(
    fc.property(awkwardText, awkwardText, noise, saving, (first, second, after, save) => {
      const before = save(
        `# Backlog\n\n| ID | Title | Status |\n|-|-|-|\n| BL-1 | Old | Done |\n\n${after}End`,
      );
      const once = withRows(before, new Map([['BL-2', { title: first, status: 'ready' }]]));
      const twice = withRows(once, new Map([['BL-3', { title: second, status: 'ready' }]]));

      expect(once.startsWith(before) && twice.startsWith(once)).toBe(true);
      expect(new Set(twice.match(/\r?\n/g)).size).toBe(1);
      expect(rowsIn(twice).map(({ title, status }) => [title, status])).toEqual([
        ['Old', 'done'],
        [first, 'ready'],
        [second, 'ready'],
      ]);
    }),
    { numRuns: 500 },
  );
});

test('a table without a status column gains one, and its other rows keep the status of their heading', () => {
  const text = withFacts(
    '## Planned\n\n| ID | Title |\n|-|-|\n| BL-1 | A |\n| BL-2 | B | done |\n',
    new Map([['BL-1', { status: 'blocked' }]]),
  );
  expect(rowsIn(text).map(({ status }) => status)).toEqual(['blocked', 'planned']);
});

test('counts that were right stay right, and others are left alone', () => {
  const backlog = (done, status) =>
    `| Status | Count |\n|-|-|\n| Done | **${done}** |\n| Total | 9 |\n\n| ID | Title | Status |\n|-|-|-|\n| BL-1 | A | ${status} |\n`;
  expect(withTotalsKept(backlog(0, 'Open'), backlog(0, 'Done'))).toBe(backlog(1, 'Done'));
});
