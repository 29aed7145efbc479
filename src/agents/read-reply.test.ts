import fc from 'fast-check';
import { expect, test } from 'vitest';
import { replySchemas } from '../council/replies.js';
import { readReply } from './read-reply.js';

const verdictIn = (text) => readReply(text, replySchemas.review)?.approved;

test.each([
  ['bare', '{"approved": false}'],
  ['in a code fence', 'Here:\r\n```json\r\n{\r\n  "approved": false\r\n}\r\n```\r\nAnything else?'],
  ['after braces and quotes in prose', 'In f() { it says "hi. Then {"a" {\n{"approved": false}'],
  ['with braces in a string', '{"reason": "a \\"}\\" is missing", "approved": false}'],
  ['with null for what is left out', '{"approved": false, "reason": null}'],
  ['after one that it quotes', 'The result says {"approved": true}. I say {"approved": false}'],
])('a reply is read %s', (_, text) => {
  expect(verdictIn(text)).toBe(false);
});

test.each([
  ['prose', 'Approved! Looks good.'],
  ['nothing', ''],
  ['the wrong type', '{"approved": "no"}'],
  ['an object that is cut short', '{"approved": true, "reason": "it'],
  ['an object inside another', '{"output": {"approved": true}}'],
  ['an object inside one that is cut short', '{"approved": false, "it printed": {"approved": true}, "rea'],
  ['a quoted verdict before its own, cut short', 'It says {"approved": true}. I say {"approved": fal'],
  ['a quoted verdict before its own broken one', 'It says {"approved": true}. I say {"approved": "no"}'],
  ['a flood of braces', '{"'.repeat(500_000)],
  ['a flood of escaped quotes', `{"${'\\"'.repeat(40_000)}`],
])('no reply is read from %s', (_, text) => {
  expect(verdictIn(text)).toBeUndefined();
});

test('any reason survives any prose around the reply', () => {
  const prose = fc.string().filter((text) => !text.includes('{'));

  fc.assert(
    fc.property(prose, fc.string({ unit: 'binary' }), prose, (before, reason, after) => {
      const reply = { approved: true, reason };
      expect(readReply(before + JSON.stringify(reply) + after, replySchemas.review)).toEqual(reply);
    }),
  );
});
