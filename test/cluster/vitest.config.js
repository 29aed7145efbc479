import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  root: fileURLToPath(new URL('../..', import.meta.url)),
  test: {
    include: ['test/cluster/*.test.ts'],
    setupFiles: ['test/support/seed-properties.ts'],
    // Each file starts its own etcd and PostgreSQL, and leases must not lapse for want of a processor.
    fileParallelism: false,
    testTimeout: 180_000,
    hookTimeout: 120_000,
  },
});
