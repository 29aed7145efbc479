import { defineConfig } from 'vitest/config';

export default defineConfig({
  root: import.meta.dirname,
  test: {
    include: ['{src,test}/**/*.test.ts'],
    setupFiles: ['../test/support/seed-properties.ts'],
    // Each file drives a browser and a server. These limits catch a hang.
    fileParallelism: false,
    testTimeout: 480_000,
    hookTimeout: 120_000,
  },
});
