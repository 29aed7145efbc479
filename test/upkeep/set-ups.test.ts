import { expect, test } from 'vitest';
import { honest, projectWith } from '../work/project.js';

test('prune removes a cached set-up while an item only waits for review', async () => {
  const { work, json } = projectWith(
    { honest },
    {
      ids: ['BL-001'],
      files: { '.gitignore': 'node_modules/\n' },
      settings: { work: { setup: 'mkdir node_modules && touch node_modules/package' } },
    },
  );
  expect(await work()).toMatchObject({ state: 'in review' });

  expect((await json('prune', '--older-than', '0', '--yes')).folders).toBeGreaterThan(0);
});
