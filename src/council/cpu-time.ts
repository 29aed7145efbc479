import { type Context, createContext, Script } from 'node:vm';

const call = new Script('work()');
let context: Context | undefined;

/**
 * Runs synchronous `work`, and throws once it has used `limitMs` of processor time. The engine's timeout goes by the
 * clock, so work that a busy or sleeping machine has kept from running is tried again. It must have no effects.
 */
export function withinCpuTime<Result>(limitMs: number, work: () => Result): Result {
  const start = process.cpuUsage();
  context ??= createContext();
  context.work = work;

  for (;;) {
    try {
      return call.runInContext(context, { timeout: limitMs });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;

      const { user, system } = process.cpuUsage(start);
      if (user + system >= limitMs * 1000) throw new Error(`it takes longer than ${limitMs} ms`);
    }
  }
}
