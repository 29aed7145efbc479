import { expect, test } from 'vitest';
import { redact } from './redaction.js';

test.each([
  ['DB_PASSWORD=hunter2 npm start', 'DB_PASSWORD=[redacted] npm start'],
  ['{"api_key": "two words"}', '{"api_key": [redacted]}'],
  ['postgres://app:p@ss@db/main', 'postgres://app:[redacted]@db/main'],
  ['my password is hunter2', 'my password is [redacted]'],
  ['login --token abc', 'login --token [redacted]'],
  [`use sk-${'x'.repeat(30)} here`, 'use [redacted] here'],
  [`use ${'9f8e'.repeat(8)}`, 'use [redacted]'],
  ['-----BEGIN RSA PRIVATE KEY-----\nabc', '[redacted]'],
])('%j loses its secret', (text, expected) => {
  expect(redact(text)).toBe(expected);
});

test('ordinary text stays as it is', () => {
  const text =
    'Reset the password flow in src/features/authentication/v2/token-refresh.ts, with Basic styling.';
  expect(redact(text)).toBe(text);
});
