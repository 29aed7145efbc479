import canonicalize from 'canonicalize';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonicalJson } from './merkle.js';

test('any JSON value is spelt as a reference implementation of RFC 8785 spells it', () => {
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: 'binary' }), (value) => {
      expect(canonicalJson(value)).toBe(canonicalize(value));
    }),
    { numRuns: 1000 },
  );
});

test('keys are sorted by code unit, also where they look like numbers', () => {
  expect(canonicalJson({ '\ufb33': 0, '😀': 0, b: undefined, 9: 0, 10: 0 })).toBe(
    '{"10":0,"9":0,"😀":0,"\ufb33":0}',
  );
});
