import { Annotation, END, START, StateGraph } from '@langchain/langgraph';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';
import { scriptedAgents } from './council-agents.js';

/** A node a phase. It has no deadlines, validation of replies or signed evidence, which all cost the council time. */
export function langGraph(path) {
  const agents = scriptedAgents();
  const scores = new Map();
  const ask = (some, method, request) =>
    Promise.all(some.map(async (agent) => ({ agent: agent.id, ...(await agent[method](request)) })));
  const among = (ids, wanted = true) => agents.filter(({ id }) => ids.includes(id) === wanted);

  const phases = {
    bid: async ({ task }) => ({ bids: await ask(agents, 'bid', { task }) }),
    overlap: ({ bids }) => ({
      contenders: bids.filter(({ confidence }) => confidence).map(({ agent }) => agent),
    }),
    async negotiate({ task, contenders }) {
      const positions = await ask(among(contenders), 'argue', { task });
      return { positions, votes: await ask(among(contenders, false), 'vote', { task, positions }) };
    },
    elect({ contenders, votes }) {
      const count = (id) => votes.filter((vote) => vote.for === id).length;
      return { leader: contenders.toSorted((a, b) => count(b) - count(a))[0] };
    },
    execute: async ({ task, leader }) => ({ result: await among([leader])[0].execute({ task }) }),
    async validate({ task, leader, result }) {
      const reviews = await ask(among([leader], false), 'review', { task, output: result.output });
      return {
        reviews,
        status:
          2 * reviews.filter(({ approved }) => approved).length > reviews.length ? 'committed' : 'escalated',
      };
    },
    learn({ leader, status }) {
      scores.set(leader, 0.85 * (scores.get(leader) ?? 0.5) + 0.15 * (status === 'committed'));
      return { score: scores.get(leader) };
    },
  };

  const keys = [
    'task',
    'bids',
    'contenders',
    'positions',
    'votes',
    'leader',
    'result',
    'reviews',
    'status',
    'score',
  ];
  const checkpointer = SqliteSaver.fromConnString(path);
  checkpointer.db.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL');

  const graph = new StateGraph(Annotation.Root(Object.fromEntries(keys.map((key) => [key, Annotation()]))))
    .addSequence(phases)
    .addEdge(START, 'bid')
    .addEdge('learn', END)
    .compile({ checkpointer });

  return (task) => graph.invoke({ task }, { configurable: { thread_id: task.id }, durability: 'sync' });
}
