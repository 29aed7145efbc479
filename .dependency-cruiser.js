/** Each folder of src/, and the other folders that it may import. Imports point from the edges inward. */
const parts = ['trails', 'council', 'pulse'];
const mayImport = {
  base: [],
  system: ['base'],
  trails: ['base'],
  council: ['base'],
  pulse: ['base', 'system'],
  stores: ['base', 'system', ...parts, 'work'],
  embedders: ['base', 'system', 'trails'],
  hosts: ['base', 'system', 'trails', 'stores', 'embedders', 'adapters/mcp'],
  agents: ['base', 'system', 'council', 'adapters/mcp', 'hosts'],
  work: ['base', 'system', 'council'],
  forges: ['base', 'system', 'work'],
  mcp: ['base', 'system', 'pulse', 'work', 'app'],
  adapters: ['base', 'system', 'trails', 'stores', 'embedders'],
  study: ['base', 'system', 'trails', 'stores', 'embedders', 'agents', 'adapters', 'hosts', 'app'],
  server: ['base', 'system', ...parts, 'work', 'stores', 'agents', 'app', 'mcp'],
  app: ['base', 'system', ...parts, 'work', 'forges', 'stores', 'embedders', 'agents', 'adapters', 'hosts'],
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
