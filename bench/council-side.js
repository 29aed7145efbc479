// One side of council.js. For each list of task ids that it is sent, it answers how long they took.
import { scriptedAgents, taskFor } from './council-agents.js';

const sides = {
  async formicary(path) {
    const { openCouncil } = await import('../dist/council.js');
    const council = await openCouncil({ path, agents: scriptedAgents() });
    return (task) => council.submit(task);
  },
  async langGraph(path) {
    const { langGraph } = await import('./council-langgraph.js');
    return langGraph(path);
  },
};

const [name, path] = process.argv.slice(2);
const opening = sides[name](path);

process.on('message', async (ids) => {
  const deliberate = await opening;
  const start = performance.now();

  for (const id of ids) {
    const { status } = await deliberate(taskFor(id));
    if (status !== 'committed') throw new Error(`${name} ended as ${status}.`);
  }
  process.send(performance.now() - start);
});
