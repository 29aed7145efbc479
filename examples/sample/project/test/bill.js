import assert from 'node:assert/strict';
import { test } from 'node:test';
import { total } from '../src/bill.js';

test('the total is the sum of the items', () => {
  assert.equal(total([{ cents: 1250 }, { cents: 400 }]), 1650);
});
