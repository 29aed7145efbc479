import { expect, test } from 'vitest';
import { z } from 'zod';
import { validate } from './validate.js';

const rule = z.enum(['majority', 'none']);
const schema = z.strictObject({
  name: z.string().min(1),
  rounds: z.int().positive().default(2),
  quorum: z.union([rule, z.strictObject({ default: rule })]).optional(),
  agents: z.array(z.strictObject({ skills: z.array(z.string()) })).default([]),
});

test('valid input comes back with its defaults', () => {
  expect(validate(schema, { name: 'a' }, 'the policy')).toEqual({ name: 'a', rounds: 2, agents: [] });
});

test.each([
  [{}, 'In the policy, name is missing. Give text.'],
  [{ name: '' }, 'name cannot be "". Give at least 1 character.'],
  [{ nmae: 'a' }, 'nmae is not a known key. Use name, rounds, quorum or agents.'],
  [{ name: 'a', round: 1 }, 'round is not a known key. Did you mean "rounds"?'],
  [{ name: 'a', rounds: 0 }, 'rounds cannot be 0. Give more than 0.'],
  [{ name: 'a', quorum: 'most' }, 'quorum cannot be "most". Use majority or none.'],
  [{ name: 'a', agents: [{ skils: [] }] }, 'agents.0.skils is not a known key. Did you mean "skills"?'],
  [7, 'the policy cannot be 7. Give keys with values.'],
])('%j is refused with its cause and remedy', (input, message) => {
  expect(() => validate(schema, input, 'the policy')).toThrow(message);
});
