export const taskFor = (id) => ({
  id,
  description: 'Classify the risk of this contract',
  subtasks: [{ id: 'risk', capability: 'risk' }],
});

/** Two contend and two vote, and all but the leader review. */
export function scriptedAgents(execute = () => ({ output: 'Low risk' })) {
  return [0.87, 0.82, undefined, undefined].map((confidence, index) => ({
    id: `agent-${index}`,
    skills: ['risk'],
    bid: () => confidence && { confidence, subtasks: ['risk'] },
    argue: () => ({ text: 'I have done this before.' }),
    vote: () => ({ for: 'agent-0' }),
    execute,
    review: () => ({ approved: true }),
  }));
}
