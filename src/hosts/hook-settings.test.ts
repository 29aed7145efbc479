import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { hookCommand, installedHooks, withHooks, withoutHooks } from './hook-settings.js';
import { hosts } from './hosts.js';

const host = hosts['claude-code'];
const command = hookCommand(host, ['/usr/bin/node', "/home/o'neil/my tools/bin.js"]);
const theirs = { hooks: [{ type: 'command', command: 'notify $TEAM_CHANNEL' }] };

function parsed(text) {
  const errors = [];
  const value = parse(text.replace(/^\uFEFF/, ''), errors, { allowTrailingComma: true });
  expect(errors).toEqual([]);
  return value;
}

const settings = fc.record(
  {
    env: fc.constant({ URL: 'https://example.com/a' }),
    hooks: fc.constantFrom({ Stop: [theirs] }, { Notification: [theirs, theirs], PreToolUse: [theirs] }),
    model: fc.constant('small'),
  },
  { requiredKeys: ['model'] },
);

const ways = [
  (text) => text.replace(/([^,{[\s])\n/g, '$1,\n'),
  (text) => text.replaceAll('\n', ' // why, ] }\n'),
  (text) => text.replaceAll('\n', '\n/* "a", */\n'),
  (text) => text.replaceAll('\n', '\r\n'),
  (text) => `\uFEFF${text}\n\n`,
];

test('adding hooks and removing them gives back every byte, however the file was written', () => {
  fc.assert(
    fc.property(settings, fc.constantFrom(0, 2, 4, '\t'), fc.subarray(ways), (value, indent, changes) => {
      const text = changes.reduce((each, change) => change(each), JSON.stringify(value, null, indent));
      const connected = withHooks(text, host, command);

      expect(parsed(connected).hooks.Stop.at(-1).hooks[0].command).toBe(command);
      expect(installedHooks(connected)).toHaveLength(Object.keys(host.events).length);
      expect(withHooks(connected, host, command)).toBe(connected);
      expect(withoutHooks(connected)).toBe(text);
    }),
    { numRuns: 300 },
  );
});

test('hooks that were added since, even in our own group, stay', () => {
  const edited = parsed(withHooks('{}', host, command));
  edited.hooks.Stop[0].hooks.push(theirs.hooks[0]);
  edited.hooks.SessionEnd.push(theirs);
  edited.model = 'large';

  const expected = { hooks: { Stop: [theirs], SessionEnd: [theirs] }, model: 'large' };
  expect(withoutHooks(JSON.stringify(edited, null, 2))).toBe(JSON.stringify(expected, null, 2));
});

test('the hooks of an install that moved, or written by hand, are replaced', () => {
  const byHand = { hooks: { Stop: [{ hooks: [{ command: 'npx formicary hook claude-code' }] }] } };
  const moved = withHooks(JSON.stringify(byHand), host, hookCommand(host, ['node', '/old/bin.js']));

  const commands = installedHooks(withHooks(moved, host, command)).map((hook) => hook.command);
  expect(commands).toEqual(Object.keys(host.events).map(() => command));
});
