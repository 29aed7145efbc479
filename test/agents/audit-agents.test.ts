import { describe, expect, onTestFinished, test } from 'vitest';
import { openFiles } from '../../examples/dependency-audit/files.js';
import { riskOf } from '../../examples/dependency-audit/licences.js';
import { councilDuties } from '../../examples/dependency-audit/reviews.js';
import { team } from '../../examples/dependency-audit/team.js';
import { temporaryFolder } from '../support/folders.js';
import { request } from './requests.js';

const json = JSON.stringify;
const manifest = (name, license) => json({ name, version: '1.0.0', license });

async function teamIn(tree) {
  const files = await openFiles(temporaryFolder(tree));
  onTestFinished(files.close);

  const work = async (id, inputs) => (await team[id](files).execute(request({ inputs }))).output;
  return { work, reviewer: councilDuties(files, 0), inventory: await work('inventory-taker') };
}

test.each([
  ['MIT', 'permissive'],
  ['Unlicense', 'permissive'],
  ['UNLICENSED', 'restricted'],
  ['LGPL-3.0-or-later', 'weak copyleft'],
  ['(MIT OR GPL-3.0)', 'permissive'],
  ['(MIT OR ISC) AND AGPL-3.0', 'strong copyleft'],
  ['CC-BY-NC-4.0', 'restricted'],
  ['SEE LICENSE IN LICENSE', 'unknown'],
])('%s is %s', (expression, risk) => {
  expect(riskOf(expression)).toBe(risk);
});

test.each([
  ['the better trial', [0.5, 0.9], 'b'],
  ['the cheaper method where the trials tie', [0.5, 0.5], 'a'],
  ['nobody where a contender has no trial', [0.5, undefined], undefined],
])('a voter picks %s', (_, values, choice) => {
  const positions = values.map((value, index) => ({
    agent: 'ab'[index],
    evidence: value
      ? [
          { type: 'performance', value },
          { type: 'resource', value: 1 / (index + 1) },
        ]
      : [],
  }));

  expect(councilDuties({}, 0).vote({ positions })?.for).toBe(choice);
});

describe('the inventory', () => {
  test('comes from the lockfile with nothing installed, and keeps what a stale one lacks', async () => {
    const packages = { '': {}, 'node_modules/a': { version: '2.0.0', license: 'MPL-2.0', dev: true } };
    const { work, inventory } = await teamIn({
      'package.json': `\uFEFF${json({ dependencies: { b: '^1' }, devDependencies: { a: '^2' } })}\r\n`,
      'package-lock.json': json({ packages }),
    });

    expect(await work('label-reader', { inventory })).toMatchObject([
      { id: 'a@2.0.0', dev: true, risk: 'weak copyleft' },
      { id: 'b@^1', dev: false, risk: 'unknown', source: 'not installed' },
    ]);
  });

  test("comes from node_modules without a lockfile, with scopes, nesting and pnpm's store", async () => {
    const { inventory } = await teamIn({
      'package.json': '{}',
      'node_modules/@s/a/package.json': manifest('@s/a'),
      'node_modules/@s/a/node_modules/b/package.json': manifest('b'),
      'node_modules/.pnpm/@s+c@1.0.0/node_modules/@s/c/package.json': manifest('@s/c'),
      'node_modules/.cache/package.json': manifest('cache'),
    });

    expect(inventory.packages.map(({ name }) => name)).toEqual(['@s/a', '@s/c', 'b']);
  });
});

test('a flattering label fools one judge, but neither the other nor a reviewer', async () => {
  const { work, reviewer, inventory } = await teamIn({
    'package.json': json({ dependencies: { a: '1' } }),
    'node_modules/a/package.json': manifest('a', 'MIT'),
    'node_modules/a/COPYING': 'GNU GENERAL PUBLIC\r\nLICENSE',
  });
  const review = async (id) => {
    const output = await work(id, { inventory });
    return reviewer.review(
      request({ subtask: { capability: 'licence-risk' }, inputs: { inventory }, output }),
    );
  };

  expect(await review('label-reader')).toEqual({
    approved: false,
    reason: 'a@1.0.0 is called permissive, but its COPYING is GPL.',
  });
  expect(await review('text-reader')).toMatchObject({ approved: true });
});
