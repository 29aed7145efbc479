import { readFileSync } from 'node:fs';
import { defineConfig } from 'vite';

const FONTS = ['instrument-sans', 'geist-mono'];

/** Vite lists the licences of bundled scripts alone, and the fonts' licence must travel with them too. */
const fontLicences = {
  name: 'font-licences',
  generateBundle() {
    for (const font of FONTS) {
      const source = readFileSync(
        new URL(`../node_modules/@fontsource-variable/${font}/LICENSE`, import.meta.url),
      );
      this.emitFile({ type: 'asset', fileName: `licences/${font}.txt`, source });
    }
  },
};

export default defineConfig({
  root: import.meta.dirname,
  base: './',
  plugins: [fontLicences],
  build: {
    outDir: '../dist/web',
    emptyOutDir: true,
    // Everything stays a file, so that a policy of 'self' alone is enough.
    assetsInlineLimit: 0,
    modulePreload: false,
    cssTarget: ['chrome123', 'firefox121', 'safari17.5'],
    // The page folds events with the council's own code, and uses none of the part that needs Node.
    rolldownOptions: { external: ['node:vm'], treeshake: { moduleSideEffects: 'no-external' } },
    license: { fileName: 'licences/scripts.md' },
  },
});
