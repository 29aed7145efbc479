import { expect, test } from 'vitest';
import { temporaryFolder } from '../../test/support/folders.js';
import { locateProject } from '../system/locate.js';
import { readSettings } from './settings.js';

const read = (text, others = {}) =>
  readSettings(locateProject(temporaryFolder({ 'formicary.yaml': text, ...others }), {}));

test.each([
  [
    'policy:\n  quorum:\n    default: unanimus\n',
    'formicary.yaml:3: policy.quorum.default cannot be "unanimus". Use majority, unanimous, weighted, human_in_the_loop or none.',
  ],
  ['\nagent: []\n', 'formicary.yaml:2: agent is not a known key. Did you mean "agents"?'],
  [
    'agents:\n  - { id: Analyst, command: [a] }\n  - { id: analyst, command: [b] }\n',
    'formicary.yaml:3: agents.1.id cannot be "analyst". Choose an id that differs from "Analyst" in more than case.',
  ],
  [
    'policy:\n  planner: nobody\n',
    'formicary.yaml:2: policy.planner cannot be "nobody". Give the id of one of the agents.',
  ],
  ['check: npm test\n', 'formicary.yaml:1: check cannot be "npm test". Give a list'],
  ['webhooks:\n  operator: {}\n', 'formicary.yaml:2: webhooks.operator'],
  [
    'webhooks:\n  ops: { urlEnv: HOOK }\n',
    'Escalations go to operator: use that name, or set policy.escalationTarget.',
  ],
])('%j is refused with file, line and remedy', (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test('a mistake in the constitution names its own file and line', () => {
  const files = { 'rules.yaml': 'boundaries:\n  - id: cheap\n    require: postion.costUsd < 1\n' };

  expect(() => read('constitution: rules.yaml\n', files)).toThrow(
    /rules\.yaml:3: .*Mend the CEL expression: .*postion/,
  );
});

test.each(['! has(position.costUsd)', '!(attempt > 1) && true', '!has(position.costUsd) || attempt < 2'])(
  'the condition %s is refused without quotes, where YAML would drop its negation',
  (condition) => {
    const readRule = (written) =>
      read('constitution: rules.yaml\n', {
        'rules.yaml': `boundaries:\n  - id: a\n    require: ${written}\n`,
      });

    expect(() => readRule(condition)).toThrow(/rules\.yaml:3: .*Put the whole value in quotes/);
    expect(readRule(`"${condition}"`).constitution.boundaries[0].require).toBe(condition);
  },
);

test('a project without settings is told to run init', () => {
  expect(() => readSettings(locateProject(temporaryFolder(), {}))).toThrow('formicary init');
});
