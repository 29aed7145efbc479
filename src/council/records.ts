import { createPublicKey } from 'node:crypto';
import { z } from 'zod';
import { FormicaryError } from '../base/errors.js';
import { validate } from '../base/validate.js';
import { fold } from './deliberation/apply.js';
import { type Decision, decisionOf, type Escalation } from './deliberation/decision.js';
import type { DeliberationEvent } from './deliberation/events.js';
import { type Audit, auditChain } from './evidence/audit.js';
import { type ExportFormat, exportFormats, renderEvidence } from './evidence/formats.js';
import { prunedIn, refusePruned } from './evidence/pruned.js';
import type { Seal } from './evidence/seal.js';
import { EVIDENCE_FORMAT, type Verification } from './evidence/verify.js';
import { verifyTask } from './evidence/verify-task.js';
import type { AttemptEntry } from './ledger/entries.js';
import type { Ledger, Reputation } from './ledger/ledger.js';
import { LedgerReader } from './ledger/reader.js';
import { type Replay, replay, type WhatIf, whatIfSchema } from './replay.js';
import { type CouncilStore, type FeedItem, isUnavailable, type ListQuery, type Summary } from './store.js';

export const statuses = ['running', 'committed', 'escalated', 'failed', 'cancelled'] as const;

const listQuerySchema = z.strictObject({
  status: z.enum(statuses).optional(),
  before: z.int().optional(),
  limit: z.int().positive().optional(),
});

interface WaitingTask {
  summary: Summary;
  escalations: Escalation[];
}

/** What a council has decided and learned. Reading it calls no agent. */
export class Records {
  readonly #store: CouncilStore;
  readonly #now: () => number;
  readonly #ledger: LedgerReader;

  constructor(store: CouncilStore, now: () => number, teammates: () => readonly AttemptEntry[] = () => []) {
    this.#store = store;
    this.#now = now;
    this.#ledger = new LedgerReader(store, now, teammates);
  }

  /** Newest first. */
  async list(query: ListQuery = {}): Promise<Summary[]> {
    return this.#store.list(validate(listQuerySchema, query, 'the query'));
  }

  /** The task's events, oldest first. */
  async trace(taskId: string): Promise<DeliberationEvent[]> {
    const events = await this.#store.readSince(taskId, 0);
    if (events.length === 0) throw unknownTask(taskId);

    refusePruned(taskId, events);
    return events;
  }

  /** The events of all tasks after `position`, oldest first. Reading on from the last one leaves no gap. */
  async feedSince(position: number, limit = 500): Promise<FeedItem[]> {
    const items: FeedItem[] = [];

    for (let after = position; items.length < limit; ) {
      const wanted = limit - items.length;
      const page = await this.#store.feedSince(after, wanted);

      items.push(...page.filter(({ event }) => !prunedIn([event])));
      if (page.length < wanted) break;
      after = page.at(-1)?.position ?? after;
    }
    return items;
  }

  /** The position of the latest event. */
  feedEnd(): Promise<number> {
    return this.#store.feedEnd();
  }

  /** Where the task stands now. */
  async decision(taskId: string): Promise<Decision> {
    return decisionOf(fold(await this.trace(taskId)));
  }

  /** All that waits for a person, oldest first, also in tasks whose other subtasks are still running. */
  async escalations(): Promise<Escalation[]> {
    return (await this.waitingTasks()).reverse().flatMap(({ escalations }) => escalations);
  }

  /** The tasks that have an escalation, newest first. */
  async waitingTasks({ before, limit }: Omit<ListQuery, 'status'> = {}): Promise<WaitingTask[]> {
    // Running tasks are listed first, so that one which comes to rest meanwhile is not missed.
    const running = await this.list({ status: 'running', before });
    const atRest = await this.list({ status: 'escalated', before, limit });
    const tasks = new Map([...running, ...atRest].map((summary) => [summary.id, summary]));

    const waiting: WaitingTask[] = [];
    for (const summary of [...tasks.values()].sort((a, b) => b.number - a.number)) {
      if (waiting.length === limit) break;

      // One damaged task must not hide the others. `verify` names it.
      const escalations = await this.decision(summary.id).then(
        (decision) => decision.escalations,
        (error) => (isUnavailable(error) ? Promise.reject(error) : []),
      );
      if (escalations.length > 0) waiting.push({ summary, escalations });
    }
    return waiting;
  }

  /** One agent's view on one capability, or on all. */
  async reputation(agent: string, capability?: string): Promise<Reputation> {
    return (await this.currentLedger()).reputation(agent, capability, this.#now());
  }

  /** For every agent with a record: its overall view, then one per capability. */
  async reputations(): Promise<Reputation[]> {
    return (await this.currentLedger()).reputations(this.#now());
  }

  /** The score after each of the agent's latest 500 entries in the ledger. */
  async scoreTrend(agent: string, capability?: string): Promise<{ at: number; score: number }[]> {
    return (await this.currentLedger()).trend(agent, capability);
  }

  /** Capabilities with three or more vindicated dissents. */
  async rulesToReview(): Promise<string[]> {
    return (await this.currentLedger()).rulesToReview();
  }

  /** Decides the task again from its recorded answers, under other rules or without some agents. It stores nothing. */
  async replay(taskId: string, whatIf: WhatIf = {}): Promise<Replay> {
    return replay(await this.trace(taskId), validate(whatIfSchema, whatIf, 'the replay'));
  }

  /** The events under the task's latest seal, as the text of a file that `verifyExport` can check. */
  async export(taskId: string, format: ExportFormat = 'json'): Promise<string> {
    validate(z.enum(exportFormats), format, 'the format');

    const seal = await this.#latestSeal(taskId);
    const events = (await this.trace(taskId)).slice(0, seal.leaves.length);
    return renderEvidence({ format: EVIDENCE_FORMAT, seal, events }, format);
  }

  /** In PEM. Whoever verifies an export needs it. */
  publicKey(): string {
    return createPublicKey(this.#store.signingKey()).export({ type: 'spki', format: 'pem' }).toString();
  }

  /** Holds the task's events, its line in the list and its entries in the ledger against its seals. */
  async verify(taskId: string): Promise<Verification> {
    const result = await verifyTask(this.#store, taskId, createPublicKey(this.#store.signingKey()));
    return result ?? this.#refuseUnsealed(taskId);
  }

  /** Verifies every seal in the chain, every task and the ledger. */
  async audit(): Promise<Audit> {
    return auditChain(this.#store, createPublicKey(this.#store.signingKey()));
  }

  protected currentLedger(): Promise<Ledger> {
    return this.#ledger.current();
  }

  async #latestSeal(taskId: string): Promise<Seal> {
    return (await this.#store.latestSeal(taskId)) ?? this.#refuseUnsealed(taskId);
  }

  async #refuseUnsealed(taskId: string): Promise<never> {
    await this.trace(taskId);
    const remedy = 'A task is sealed when it comes to rest: let it finish, or cancel it.';
    throw new FormicaryError('not_sealed', `Task ${taskId} has no seal.`, remedy, { taskId });
  }
}

export function unknownTask(taskId: string): FormicaryError {
  const remedy = '`formicary tasks` lists the stored ones.';
  return new FormicaryError('unknown_task', `There is no task "${taskId}".`, remedy, { taskId });
}
