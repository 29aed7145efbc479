// Simulated coding tasks for the hook and transcript benchmarks. They measure cost, not the quality of hints.

const VERBS = [
  'add',
  'fix',
  'rename',
  'remove',
  'migrate',
  'document',
  'speed up',
  'test',
  'split',
  'upgrade',
];
const SYLLABLES = ['ba', 'ko', 'ri', 'mu', 'te', 'sol', 'van', 'di', 'pex', 'lo', 'nar', 'zu', 'fi', 'gam'];
const AREAS = 60;

/** A seeded source of tasks. Each area of the project has its own commands and tools, and no two tasks read alike. */
export function simulatedTasks(seed = 1) {
  let state = seed;
  const below = (limit) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % limit;
  };
  const wordFor = (number) =>
    [1, 14, 196].map((place) => SYLLABLES[Math.floor(number / place) % SYLLABLES.length]).join('');

  return () => {
    const index = below(AREAS);
    const area = wordFor(index * 41);
    const details = Array.from({ length: 3 + below(12) }, () => wordFor(below(2744)));

    return {
      text: `Please ${VERBS[below(VERBS.length)]} the ${area} module of the ${area} service for ${details.join(' ')}`,
      commands: [`pnpm run gen:${area}`, `make check-${wordFor(index % 12)}`, 'pnpm test', 'git commit'],
      tools: [`mcp__${area}__describe`, `mcp__checks__run_${wordFor(index % 12)}`, 'mcp__tracker__comment'],
    };
  };
}
