import { defineConfig } from 'vitest/config';

// These tests install from the npm registry, so they stay out of `npm test`.
export default defineConfig({
  test: { include: ['test/package/*.test.ts'], testTimeout: 900_000 },
});
