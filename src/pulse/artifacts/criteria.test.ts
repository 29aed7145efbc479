import { expect, test } from 'vitest';
import { criteriaOf } from './criteria.js';
import { Document } from './document.js';

const BOTH = ['A tenant gets a mail', 'The mail names the meter'];
const [A, B] = BOTH;

function read(text) {
  return criteriaOf(new Document('/', 'BL-1.md', 'spec', `# BL-1: Reminder\n\n${text}\n`)).map(
    (each) => each.text,
  );
}

test.each([
  ['checkboxes', `- [ ] ${A}\n- [x] ${B}`],
  ['checkboxes typed carelessly', `-[ ] ${A}\n[] ${B}`],
  ['no-break spaces', `-\u00A0[\u00A0]\u00A0${A}\n-\u00A0${B}`],
  ['escaped marks', `\\- \\[ \\] ${A}\n\\- ${B}`],
  ['ballot boxes', `☐ ${A}\n☑ ${B}`],
  ['pasted bullets', `• ${A}\n•\t${B}`],
  ["a word processor's bullets", `\uF0B7\t${A}\no\t${B}`],
  ['dashes', `– ${A}\n— ${B}`],
  ['numbers and letters', `1) ${A}\na) ${B}`],
  ['a nested list', `- ${A}\n  - ${B}`],
  ['an indented list', `    - ${A}\n    - ${B}`],
  ['a quoted list', `> - ${A}\n> - ${B}`],
  ['a list after an introduction', `All of these must hold:\n\n- ${A}\n- ${B}`],
  ['wrapped lines', '- [ ] A tenant gets\n  a mail\n- The mail\nnames the meter'],
  ['plain lines', `${A}\n${B}`],
  ['a code block', `\`\`\`\n${A}\n${B}\n\`\`\``],
  ['a table', `| Criterion |\n|---|\n| ${A} |\n| ${B} |`],
  ['a scenario beside a list', `**Scenario 1:** ${A}\n- Given a meter\n- Then it must be sent\n\n- ${B}`],
])('criteria are read from %s, with either line end', (_, text) => {
  const spec = `## Acceptance Criteria\n\n${text}\n\n## Notes\n\n- Ask the landlord`;

  expect(read(spec)).toEqual(BOTH);
  expect(read(spec.replaceAll('\n', '\r\n'))).toEqual(BOTH);
});

test.each([
  '**Acceptance criteria:**',
  '**Acceptance criteria**',
  'Acceptance criteria:',
  'ACCEPTANCE CRITERIA',
  '### AC',
  '##Acceptance criteria',
  '## Done when',
])('the label %s opens them', (label) => {
  expect(read(`${label}\n\n- ${A}\n- ${B}\n\n## Notes\n\n- Ask the landlord`)).toEqual(BOTH);
});

test('a criterion may speak of placeholders, and a placeholder alone is none', () => {
  const real = [
    'The mail starts with Hello {name}',
    'A reading appears in the TODO list',
    'It renders {{name}}',
  ];
  const blanks = ['TBD', '{{a result}}', 'SC-01: {criterion}', 'None'];

  expect(read(`## Criteria\n\n${[...real, ...blanks].map((text) => `- ${text}`).join('\n')}`)).toEqual(real);
});

test('a demand beside a list counts, and a remark does not', () => {
  expect(read(`## Criteria\n\nAgreed on Monday.\n\n- ${A}\n\nThe mail must be signed.`)).toEqual([
    A,
    'The mail must be signed.',
  ]);
});
