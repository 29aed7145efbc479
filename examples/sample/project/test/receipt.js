import assert from 'node:assert/strict';
import { test } from 'node:test';
import { receipt } from '../src/receipt.js';

test('a receipt has a line for each item', () => {
  const items = [
    { name: 'Soup', cents: 700 },
    { name: 'Water', cents: 0 },
  ];
  assert.deepEqual(receipt(items), ['Soup $7.00', 'Water $0.00']);
});
