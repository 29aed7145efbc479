import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineConfig } from 'tsdown';

/** The licence of each bundled package travels with its code. */
const licences = {
  name: 'licences',
  generateBundle(_options, bundle) {
    const modules = Object.values(bundle).flatMap(({ moduleIds = [] }) => moduleIds);
    const folders = modules.flatMap((id) => /^\/.*\/node_modules\/(?:@[^/]+\/)?[^/]+/.exec(id) ?? []);

    for (const folder of new Set(folders)) {
      const name = folder.split('node_modules/').at(-1);
      const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
      this.emitFile({
        type: 'asset',
        fileName: `licences/${name}.txt`,
        source: readFileSync(join(folder, file)),
      });
    }
  },
};

export default defineConfig({
  entry: { '*': ['src/entries/**/*.ts', '!**/*.test.ts'] },
  platform: 'node',
  target: 'node20',
  fixedExtension: false,
  dts: true,
  // Installed whole, these SDKs take 25 MB, most of it source maps and second builds.
  deps: {
    onlyBundle: [/^@modelcontextprotocol\//, '@agentclientprotocol/sdk', 'eventsource', 'pkce-challenge'],
  },
  plugins: [licences],
  checks: { pluginTimings: false },
  outputOptions: { chunkFileNames: 'chunks/[name]-[hash].js' },
});
