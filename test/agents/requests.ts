export const subtask = { id: 'work', capability: 'coding', dependsOn: [] };
export const task = { id: 't1', kind: 'task', description: 'Mend the parser', subtasks: [subtask] };

/** Holds what any of an agent's methods is given. */
export function request(changes = {}) {
  return {
    task,
    subtask,
    attempt: 1,
    inputs: {},
    feedback: [],
    idempotencyKey: 't1/work/1',
    positions: [],
    capabilities: ['coding'],
    signal: new AbortController().signal,
    ...changes,
  };
}

/** The message and details of the error that `act` must throw. */
export async function failureOf(act) {
  try {
    await act();
  } catch (error) {
    return { message: error.message, ...error.details };
  }
  throw new Error('It did not fail.');
}

/** An agent's reply, or else its failure's message and details, with the events that came first. */
export async function outcomeOf(agent, { method = 'execute', onEvent, ...changes } = {}) {
  const events = [];
  const take = (event) => {
    events.push(event);
    onEvent?.(event);
  };

  const outcome = await agent[method](request({ ...changes, onEvent: take })).catch((error) => ({
    message: error.message,
    ...error.details,
  }));
  return { ...outcome, events };
}
