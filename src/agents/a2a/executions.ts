import { hash } from 'node:crypto';
import type { Agent, ExecuteRequest, Result } from '../../council/agent.js';

const MAX_REMEMBERED = 10_000;

interface Execution {
  stop: AbortController;
  result: Promise<Result>;
}

/** Runs `agent.execute` once for each idempotency key. A repeat gets the first one's result or failure. */
export function executeOnce(agent: Agent): (request: ExecuteRequest) => Promise<Result> {
  const executions = new Map<string, Execution>();
  const finished = new Set<string>();

  function start(key: string, request: ExecuteRequest, cancelled?: Execution): Execution {
    const stop = new AbortController();
    const act = async () => {
      stop.signal.throwIfAborted();
      return agent.execute({ ...request, signal: stop.signal });
    };
    // Cancelled work may have finished all the same. Only if it did not is it done again.
    const result = cancelled ? cancelled.result.catch(act) : act();

    finished.delete(key);
    executions.set(key, { stop, result });
    void Promise.allSettled([result]).then(() => retire(key, result));
    return { stop, result };
  }

  function retire(key: string, result: Promise<Result>): void {
    if (executions.get(key)?.result === result) finished.add(key);

    for (const oldest of finished) {
      if (finished.size <= MAX_REMEMBERED) break;
      finished.delete(oldest);
      executions.delete(oldest);
    }
  }

  return (request) => {
    const key = keyOf(request);
    const earlier = executions.get(key);
    const { stop, result } = earlier && !earlier.stop.signal.aborted ? earlier : start(key, request, earlier);

    request.signal.addEventListener('abort', () => stop.abort(request.signal.reason));
    return result;
  };
}

/** Two councils may each have a task "t1", so the work itself is part of the key. */
function keyOf({ idempotencyKey, task, subtask }: ExecuteRequest): string {
  const work = [idempotencyKey, task.description, subtask.id, subtask.description];
  return hash('sha256', JSON.stringify(work));
}
