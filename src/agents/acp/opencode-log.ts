import { homedir } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync, type DatabaseSyncInstance } from '@photostructure/sqlite';
import { z } from 'zod';
import { jsonIn } from '../../base/json.js';
import { count } from '../../hosts/log-schemas.js';
import type { UsageLog } from '../meter/session-files.js';
import type { Charge } from '../meter/usage.js';

const MESSAGES = `
  WITH RECURSIVE family(id) AS (
    SELECT :session UNION SELECT session.id FROM session JOIN family ON session.parent_id = family.id
  )
  SELECT id, session_id, data FROM message
  WHERE session_id IN family AND time_created >= :since ORDER BY time_created
`;

const messageSchema = z.object({
  modelID: z.string(),
  cost: count,
  time: z.object({ completed: z.number().optional() }),
  tokens: z.object({
    input: count,
    output: count,
    reasoning: count,
    cache: z.object({ read: count, write: count }),
  }),
});

type Row = { id: string; session_id: string; data: string };

/** Over the protocol, OpenCode gives its cost only at the end, and without sub-agents. Its database has each response. */
export function openCodeUsageLog(session: string, since: number): UsageLog {
  const data = process.env.XDG_DATA_HOME || join(homedir(), '.local', 'share');
  const seen = new Map<string, string>();
  let database: DatabaseSyncInstance | undefined;

  function rows(): Row[] {
    try {
      database ??= new DatabaseSync(join(data, 'opencode', 'opencode.db'), { readOnly: true });
      return database.prepare(MESSAGES).all({ session, since }) as Row[];
    } catch {
      return [];
    }
  }

  return {
    read() {
      const changed = rows().filter(({ id, data }) => seen.get(id) !== data);
      for (const { id, data } of changed) seen.set(id, data);

      return changed.flatMap(responseIn).filter(({ isCounted }) => isCounted);
    },

    close() {
      const responses = rows().flatMap(responseIn);
      const last = responses.findLast(({ isCounted }) => isCounted);
      database?.close();

      const unfinished = responses.filter(({ isCounted, isOver }) => !isCounted && !isOver);
      return last ? unfinished.map(({ id }) => ({ ...last, id, isEstimate: true })) : [];
    },
  };
}

/** The row of a response is there from its request on, and gets its counts once its tools have run. */
function responseIn({
  id,
  session_id: thread,
  data,
}: Row): (Charge & { isCounted: boolean; isOver: boolean })[] {
  const message = messageSchema.safeParse(jsonIn(data)).data;
  if (!message) return [];

  const { input, output, reasoning, cache } = message.tokens;
  const usage = { input, cacheRead: cache.read, cacheWrite: cache.write, output: output + reasoning };
  const state = { isCounted: input + usage.output > 0, isOver: message.time.completed !== undefined };

  // It counts a model that it has no price for as free.
  return [{ id, thread, model: message.modelID, usage, costUsd: message.cost || undefined, ...state }];
}
