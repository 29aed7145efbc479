import { defineConfig } from 'vitest/config';

// These tests reach the npm registry and the model hub, so they stay out of `npm test`.
export default defineConfig({
  test: { include: ['test/online/*.test.ts'], testTimeout: 900_000, hookTimeout: 300_000 },
});
