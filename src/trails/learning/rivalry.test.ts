import { expect, test } from 'vitest';
import { noteWinner, sayOfVote } from './rivalry.js';

const disagreement = [
  { id: 'read', byProduct: 0.7, byVote: 0.1 },
  { id: 'search', byProduct: 0.3, byVote: 0.9 },
];

function sayAfter(taken, forecasts = disagreement) {
  const rivalry = { product: 0, vote: 0 };
  for (let run = 0; run < 20; run++) noteWinner(rivalry, forecasts, taken);
  return sayOfVote(rivalry);
}

test('the say goes to whichever predictor keeps being right', () => {
  expect(sayAfter('search')).toBeGreaterThan(0.9);
  expect(sayAfter('read')).toBeLessThan(0.01);
});

test('nothing changes where both are wrong, or nobody voted', () => {
  expect(sayAfter('edit')).toBe(0.25);
  expect(
    sayAfter(
      'read',
      disagreement.map((forecast) => ({ ...forecast, byVote: 0 })),
    ),
  ).toBe(0.25);
});
