import assert from 'node:assert/strict';
import { test } from 'node:test';
import { split } from '../src/split.js';

test('guests share a bill evenly', () => {
  assert.deepEqual(split(9000, 3), [3000, 3000, 3000]);
});
