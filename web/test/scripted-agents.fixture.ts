import { serveAgent } from '../../dist/agents.js';

/** These agents are scripted: what they bid, say and return is fixed here, and no model is called. */
const SCRIPTS = {
  'legal-analyst': {
    skills: ['risk'],
    confidence: 0.87,
    costUsd: 0.42,
    route: ['search_clauses', 'read_clause', 'check_regulation'],
    argument: 'The liability and data-transfer clauses carry the risk, and they are legal questions.',
    attacks: ['finance-scorer'],
  },
  'finance-scorer': {
    skills: ['risk', 'payment'],
    confidence: 0.82,
    costUsd: 0.18,
    route: ['search_clauses', 'read_ledger', 'score_exposure'],
    argument: 'Most of the exposure is in the payment terms, and I cost less than half as much.',
    attacks: ['legal-analyst'],
  },
  summarizer: { skills: ['summary'], confidence: 0.91, costUsd: 0.04, route: ['read_clause', 'write_draft'] },
  'data-extractor': { skills: ['extraction'], confidence: 0.34, costUsd: 0.02, route: ['read_ledger'] },
};

export const CONTRACT_REVIEW = [
  { id: 'risk', capability: 'risk', description: 'Classify the risk of each clause in the contract.' },
  {
    id: 'summary',
    capability: 'summary',
    description: 'Summarise the findings for the board.',
    dependsOn: ['risk'],
  },
];
export const PAYMENT = [{ id: 'pay', capability: 'payment' }];

/**
 * Serves the four over A2A. `hold(method)` keeps every answer to that method back, until the function that it
 * returns is called. `words` is added to all that they say.
 */
export async function startScriptedAgents({ words = '' } = {}) {
  const holds = new Map();
  const turn = (method, answer) => async (request) => {
    await holds.get(method);
    return answer(request);
  };

  const agentFor = (id, { skills, confidence, costUsd, route, argument = '', attacks }) => ({
    id,
    skills,
    listTools: () => route.map((tool) => ({ id: tool, kind: 'tool', description: tool.replace('_', ' ') })),

    bid: turn('bid', ({ task }) => {
      const subtasks = task.subtasks.filter(({ capability }) => skills.includes(capability));
      return {
        confidence,
        costUsd,
        subtasks: subtasks.map((subtask) => subtask.id),
        reasoning: `It is my field.${words}`,
      };
    }),
    argue: turn('argue', () => {
      const evidence = [{ type: 'historical', value: confidence, source: `earlier contracts${words}` }];
      return { text: `${argument || 'I have no view.'}${words}`, attacks, evidence };
    }),
    vote: turn('vote', () => ({ for: 'legal-analyst', reason: `The clauses matter most.${words}` })),
    execute: turn('execute', ({ subtask }) => {
      const calls = route.map((capability) => ({ capability, ok: true }));
      return { output: `The ${subtask.capability} work of ${id}.${words}`, costUsd, calls };
    }),
    review: turn('review', ({ task, output }) =>
      task.description.includes('disputed') && output.includes('legal-analyst')
        ? { approved: false, reason: `It misses the penalty clause.${words}` }
        : { approved: true, reason: `It covers every clause.${words}` },
    ),
  });

  const served = await Promise.all(
    Object.entries(SCRIPTS).map(async ([id, script]) => ({
      id,
      ...(await serveAgent(agentFor(id, script), { anonymous: true })),
    })),
  );

  return {
    settings: served.map(({ id, url }) => ({ id, a2a: url })),
    stop: (id) => served.find((agent) => agent.id === id).close(),
    close: () => Promise.all(served.map((agent) => agent.close())),

    hold(method) {
      let release;
      holds.set(
        method,
        new Promise((resolve) => {
          release = resolve;
        }),
      );
      return release;
    },
  };
}
