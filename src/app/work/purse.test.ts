import { expect, test } from 'vitest';
import { Purse } from './purse.js';

function spend(purse, ...endings) {
  for (const ending of endings) {
    purse.start('t', purse.share(1));
    purse.end({ id: 't', status: 'committed', costUsd: 1, subtasks: [], ...ending });
  }
  return purse.limit;
}

test('money that is set aside is not offered twice, and what is left of it comes free', () => {
  const purse = new Purse({ maxUsd: 10 }, 1);
  purse.start('a', purse.share(2));
  purse.start('b', purse.share(1));
  expect(purse.limit).toBe('max_usd');

  purse.end({ id: 'a', status: 'committed', costUsd: 2, subtasks: [] });
  expect(purse.limit).toBeUndefined();
  expect(purse.share(1)).toBe(3);
});

test('an unknown cost stops a run that is limited by money, and no other', () => {
  expect(spend(new Purse({ maxUsd: 10 }, 0), { costUsd: undefined })).toBe('cost_unknown');
  expect(spend(new Purse({ maxItems: 10 }, 0), { costUsd: undefined })).toBeUndefined();
});

test('a commit between escalations starts the count again', () => {
  const purse = new Purse({ maxItems: 10 }, 0);
  const escalated = { status: 'escalated' };

  expect(spend(purse, escalated, escalated, {}, escalated, escalated)).toBeUndefined();
  expect(spend(purse, escalated)).toBe('escalations');
});
