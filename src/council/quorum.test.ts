import fc from 'fast-check';
import { expect, test } from 'vitest';
import { resolvePolicy } from './policy.js';
import { ruleFor } from './quorum.js';
import { validateQuorum } from './validate-quorum.js';

const yes = (reputation = 0.5) => ({ approved: true, reputation });
const no = (reputation = 0.5) => ({ approved: false, reputation });

test.each([
  ['majority', 'two of three', [yes(), yes(), no()], undefined],
  ['majority', 'one of one', [yes()], undefined],
  ['majority', 'exactly half', [yes(), no()], 'no_majority'],
  ['majority', 'one of three, however reputable', [yes(1), no(0), no(0)], 'no_majority'],
  ['majority', 'no reviews', [], 'no_quorum'],
  ['unanimous', 'all', [yes(), yes(0)], undefined],
  ['unanimous', 'all but one', [yes(), yes(), no(0)], 'not_unanimous'],
  ['unanimous', 'no reviews', [], 'no_quorum'],
  ['weighted', 'one reputable approver', [yes(0.9), no(0.1), no(0.1)], undefined],
  ['weighted', 'exactly 0.7', [yes(0.7), no(0.3)], undefined],
  ['weighted', '0.7 that rounds down', [yes(0.08), yes(0.62), no(0.1), no(0.2)], undefined],
  ['weighted', 'just under 0.7', [yes(0.699), no(0.301)], 'below_threshold'],
  ['weighted', 'a majority without weight', [yes(0.1), yes(0.1), no(0.9)], 'below_threshold'],
  ['weighted', 'no reputation at all', [yes(0), yes(0)], 'no_quorum'],
  ['weighted', 'no reviews', [], 'no_quorum'],
  ['human_in_the_loop', 'all', [yes(), yes()], 'requires_human_approval'],
  ['human_in_the_loop', 'no reviews', [], 'requires_human_approval'],
  ['none', 'nobody', [no()], undefined],
  ['none', 'no reviews', [], undefined],
])('%s with %s', (rule, _case, reviews, reason) => {
  expect(validateQuorum(reviews, rule)).toEqual(reason ? { ok: false, reason } : { ok: true });
});

test('an unknown rule or a negative reputation is refused by name', () => {
  expect(() => validateQuorum([], 'unanimus')).toThrow('Use majority, unanimous, weighted');
  expect(() => validateQuorum([yes(-1)], 'weighted')).toThrow('reviews.0.reputation cannot be -1');
});

test('one more approval never breaks a quorum', () => {
  const review = fc.record({
    approved: fc.boolean(),
    reputation: fc.double({ min: 0, max: 1, noNaN: true }),
  });
  const rule = fc.constantFrom('majority', 'unanimous', 'weighted');

  fc.assert(
    fc.property(fc.array(review), review, rule, (reviews, { reputation }, each) => {
      const stillOk = validateQuorum([...reviews, yes(reputation)], each).ok;
      expect(stillOk || !validateQuorum(reviews, each).ok).toBe(true);
    }),
  );
});

test('the financial services template sets its rules, and a policy overrides it key by key', () => {
  const policy = resolvePolicy({
    template: 'financial_services',
    quorum: { overrides: { Reporting: 'none' } },
  });
  const rules = ['other', 'Risk_Assessment', 'trade_execution', 'reporting'].map((each) =>
    ruleFor(policy, each),
  );

  expect(rules).toEqual(['weighted', 'unanimous', 'human_in_the_loop', 'none']);
  expect(policy).toMatchObject({ maxRounds: 2, escalationTarget: 'compliance_team' });
});
