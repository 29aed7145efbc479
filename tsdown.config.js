import { defineConfig } from 'tsdown';

export default defineConfig({
  entry: { '*': ['src/entries/**/*.ts', '!**/*.test.ts'] },
  platform: 'node',
  target: 'node20',
  fixedExtension: false,
  dts: true,
  checks: { pluginTimings: false },
  outputOptions: { chunkFileNames: 'chunks/[name]-[hash].js' },
});
