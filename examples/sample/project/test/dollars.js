import assert from 'node:assert/strict';
import { test } from 'node:test';
import { dollars } from '../src/dollars.js';

test('cents are shown as dollars', () => {
  assert.equal(dollars(1250), '$12.50');
});
