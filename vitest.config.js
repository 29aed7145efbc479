import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{src,test,examples}/**/*.test.{ts,js}'],
    exclude: ['**/node_modules/**', 'test/cluster/**', 'test/online/**'],
    setupFiles: ['test/support/seed-properties.ts'],
    // Tests mostly wait for processes, so no core is held back.
    maxWorkers: availableParallelism(),
    // Many tests start real processes. These limits catch a hang; speed is measured in bench/.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
