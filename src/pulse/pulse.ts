import { validate } from '../base/validate.js';
import { type CheckOptions, type CheckResult, check } from './check/check.js';
import { type CommandOptions, type CommandResult, runCommands } from './check/commands.js';
import {
  type Acceptance,
  accept,
  acceptAll,
  type DecidedIdea,
  decline,
  type PostedIdea,
  postIdea,
  reopen,
  type Seen,
} from './filter/decide.js';
import {
  type GateOptions,
  type GateResult,
  type HandoffOptions,
  type HandoffResult,
  handOff,
  runGate,
  signGate,
} from './gates/gate.js';
import type { Reading } from './import/incoming.js';
import type { Imported } from './import/merge.js';
import { inputs } from './inputs.js';
import { PulseView } from './pulse-view.js';
import { type Posted, post } from './rhythm/channels.js';
import type { DailyStatus } from './rhythm/digest.js';
import type { Phase } from './settings.js';
import { type InitOptions, type InitStep, init, startPhase } from './setup/init.js';
import * as claims from './work/claims.js';
import { type Created, create, type NewItem, startSpec } from './work/create.js';
import { type Recorded, readBoard, record } from './work/record.js';
import { type Move, renumber } from './work/renumber.js';
import { type Changed, setField } from './work/set.js';
import { type Synced, sync, writeJournalToFiles } from './work/sync.js';
import { openWorkspace, type PulseOptions, type Workspace } from './workspace.js';

/** Opens a tree. It holds nothing open, so there is nothing to close. */
export async function openPulse(options: PulseOptions = {}): Promise<Pulse> {
  const as = options.as === undefined ? undefined : validate(inputs.name, options.as, 'the name');
  return new Pulse(await openWorkspace({ ...options, as }));
}

/**
 * One tree, as one person or agent sees and changes it. The methods mirror the commands and return plain data. An
 * expected outcome is a `kind`, and a mistake throws `FormicaryError`. A method that records something asks the remote
 * itself, and returns `confirmed: false` if only this clone knows.
 */
export class Pulse extends PulseView {
  readonly #workspace: Workspace;

  constructor(workspace: Workspace) {
    super(workspace);
    this.#workspace = workspace;
  }

  /** Writes the backlog and the rules for agents. It overwrites nothing. */
  init(options: InitOptions = {}): Promise<InitStep[]> {
    return init(this.#workspace, options);
  }

  /** Writes the templates and the skill of a phase that the team uses for the first time. Gives the new files. */
  startPhase(phase: Phase): Promise<string[]> {
    return startPhase(this.#workspace, validate(inputs.phase, phase, 'the phase'));
  }

  /** Adds an item, as `pulse new` does. What an agent adds becomes an idea. */
  create(item: NewItem): Promise<Recorded<Created>> {
    return this.#change((workspace) => create(workspace, validate(inputs.newItem, item, 'the item')));
  }

  /** Brings in what `readPath` or `readIssues` has read. Doing so again updates, and overwrites no edit. */
  async import(reading: Reading, { dryRun = false } = {}): Promise<Recorded<Imported>> {
    const { importReading } = await import('./import/import.js');
    if (dryRun) return importReading(this.#workspace, reading, { dryRun });
    return this.#change((workspace) => importReading(workspace, reading));
  }

  /** Starts an item's own file from the template, unless it has one. */
  spec(id: string): Promise<{ id: string; file: string; created: boolean }> {
    return startSpec(this.#workspace, id);
  }

  /** Changes a status or another field of an item. */
  set(id: string, field: string, value: string): Promise<Recorded<Changed>> {
    return this.#change((workspace) => setField(workspace, id, field, validate(inputs.value, value, field)));
  }

  /** Writes the journal into the files, in one commit. Refuses a work branch unless `here`. */
  sync({ commit = true, here = false } = {}): Promise<Synced> {
    return sync(this.#workspace, { commit, here });
  }

  /** Repairs every id that two items have, or moves the one that is given. */
  renumber(id?: string, to?: string): Promise<Move[]> {
    return this.#change((workspace) => renumber(workspace, id, to));
  }

  /** Takes an item. Of any number of claimants, exactly one wins. */
  claim(
    id: string,
    options: { files?: string[]; hours?: number } = {},
  ): Promise<Recorded<claims.ClaimResult>> {
    return this.#change((workspace) =>
      claims.claim(workspace, id, validate(inputs.claim, options, 'the claim')),
    );
  }

  /** Extends the caller's claim. */
  async renew(id: string): Promise<Recorded<claims.RenewResult>> {
    return claims.renew(await claims.asHolder(this.#workspace, id), id);
  }

  /** Gives a claim up. With `force`, a person ends someone else's. */
  release(id: string, { force = false } = {}): Promise<Recorded<claims.ReleaseResult>> {
    return this.#change(async (workspace) => claims.release(await claims.asHolder(workspace, id), id, force));
  }

  /** Puts an item in review. It is done when a commit with the returned trailer reaches main. */
  done(id: string): Promise<Recorded<claims.DoneResult>> {
    return this.#change(async (workspace) => claims.markDone(await claims.asHolder(workspace, id), id));
  }

  /** Posts an idea, and says what it repeats or runs into. */
  idea(text: string): Promise<Recorded<PostedIdea>> {
    return this.#change((workspace) => postIdea(workspace, validate(inputs.text, text, 'the idea')));
  }

  /** Makes an idea an item. A decision that gives `seen`, the status that its maker saw, is refused if that has changed. */
  accept(id: string, acceptance: Acceptance = {}): Promise<Recorded<DecidedIdea>> {
    return this.#change((workspace) =>
      accept(workspace, id, validate(inputs.acceptance, acceptance, 'the acceptance')),
    );
  }

  /** Accepts all of them or none. Among themselves they keep their dependencies. */
  acceptAll(ids: string[], acceptance: Acceptance = {}): Promise<Recorded<{ accepted: DecidedIdea[] }>> {
    return this.#change((workspace) =>
      acceptAll(workspace, ids, validate(inputs.acceptance, acceptance, 'the acceptance')),
    );
  }

  /** Turns an idea down. The reason is shown to whoever has it again. */
  reject(id: string, rejection: { reason: string } & Seen): Promise<Recorded<DecidedIdea>> {
    return this.#change((workspace) =>
      decline(workspace, id, {
        verdict: 'rejected',
        ...validate(inputs.rejection, rejection, 'the rejection'),
      }),
    );
  }

  /** Puts an idea off. It returns to `triage` on the day `until`. */
  defer(id: string, deferral: { reason: string; until?: string } & Seen): Promise<Recorded<DecidedIdea>> {
    return this.#change((workspace) =>
      decline(workspace, id, { verdict: 'deferred', ...validate(inputs.deferral, deferral, 'the deferral') }),
    );
  }

  /** Returns a rejected or deferred idea to `triage`. */
  reopen(id: string, reopening: { reason?: string } & Seen = {}): Promise<Recorded<DecidedIdea>> {
    return this.#change((workspace) =>
      reopen(workspace, id, validate(inputs.reopening, reopening, 'the reopening')),
    );
  }

  /** Holds the tree to every rule, and runs the fitness functions. */
  async check(options: CheckOptions = {}): Promise<CheckResult> {
    return check(this.#workspace, await readBoard(this.#workspace), options);
  }

  /** Runs the fitness functions alone. */
  fitness(options: CommandOptions = {}): Promise<CommandResult[]> {
    return runCommands(this.#workspace, this.settings.fitness, options);
  }

  /** The coding, testing and release gates run the team's commands. */
  async gate(phase: Phase, options: GateOptions = {}): Promise<GateResult> {
    return runGate(this.#workspace, validate(inputs.phase, phase, 'the phase'), options);
  }

  /** Signs a gate whose other conditions hold. */
  async sign(phase: Phase, options: GateOptions = {}): Promise<Recorded<GateResult>> {
    return signGate(this.#workspace, validate(inputs.phase, phase, 'the phase'), options);
  }

  /** Runs a phase's gate, and logs the crossing if it holds. */
  handoff(phase: Phase, options: HandoffOptions = {}): Promise<HandoffResult> {
    return this.#change((workspace) => {
      const remarks = validate(inputs.remarks, options, 'the handoff');
      return handOff(workspace, validate(inputs.phase, phase, 'the phase'), { ...options, ...remarks });
    });
  }

  /** Posts the caller's daily status. */
  status(status: {
    done?: string;
    next?: string;
    blocked?: string;
  }): Promise<Recorded<Omit<DailyStatus, 'date'>>> {
    return this.#change((workspace) => {
      const said = validate(inputs.status, status, 'the status');
      return record(workspace, () => ({
        changes: [{ kind: 'status', ...said }],
        result: { by: this.actor, ...said },
      }));
    });
  }

  /** Posts plain text to a chat channel of the settings. */
  post(channel: string, text: string): Promise<Posted> {
    return post(this.settings, channel, text);
  }

  /** Files that git does not track are on no branch, so nothing is gained by waiting for `sync`. */
  async #change<Result>(change: (workspace: Workspace) => Promise<Result>): Promise<Result> {
    const result = await change(this.#workspace);
    if (!this.#workspace.contextGit && this.isSetUp()) await writeJournalToFiles(this.#workspace);
    return result;
  }
}
