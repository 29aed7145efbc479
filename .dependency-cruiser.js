/** Each folder of src/, and the other folders that it may import. Imports point from the edges inward. */
const parts = ['trails', 'council', 'pulse'];
const mayImport = {
  base: [],
  project: ['base'],
  trails: ['base'],
  council: ['base'],
  pulse: ['base', 'project'],
  stores: ['base', 'project', ...parts],
  embedders: ['base', 'project', 'trails'],
  agents: ['base', 'project', 'council', 'adapters/mcp', 'adapters/hosts'],
  adapters: ['base', 'project', 'trails', 'stores', 'embedders'],
  study: ['base', 'project', 'trails', 'stores', 'embedders', 'agents', 'adapters', 'loop'],
  server: ['base', 'project', ...parts, 'stores', 'agents', 'loop'],
  loop: ['base', 'project', ...parts, 'stores', 'embedders', 'agents', 'adapters'],
};

const layerRules = Object.entries(mayImport).map(([folder, allowed]) => ({
  name: `${folder}-imports-inward`,
  severity: 'error',
  from: { path: `^src/${folder}/` },
  to: { path: '^src/', pathNot: `^src/(${[folder, ...allowed].join('|')})/` },
}));

export default {
  forbidden: [
    ...layerRules,
    {
      name: 'trails-run-anywhere',
      severity: 'error',
      from: { path: '^src/(base|trails)/' },
      to: { dependencyTypes: ['core'] },
    },
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '\\.(test|contract|fixture)\\.ts$' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
