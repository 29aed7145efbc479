import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { validate } from '../base/validate.js';
import { SETTINGS_FILE } from '../system/locate.js';
import { unreadRows } from './artifacts/backlog.js';
import { type Criterion, criteriaOf } from './artifacts/criteria.js';
import { isFinal } from './artifacts/statuses.js';
import { Tree } from './artifacts/tree.js';
import { type CheckOptions, type CheckResult, check } from './check/check.js';
import { type CommandOptions, type CommandResult, runCommands } from './check/commands.js';
import { type AssessedIdea, assessorOf, triage } from './filter/assess.js';
import {
  type Acceptance,
  accept,
  acceptAll,
  type DecidedIdea,
  decline,
  findIdea,
  type PostedIdea,
  postIdea,
  type Seen,
} from './filter/decide.js';
import { type Idea, ideasOf } from './filter/ideas.js';
import { type Proposal, proposalsOf } from './filter/proposals.js';
import { refresh, standingWarnings } from './freshness.js';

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
import type { ReadOptions } from './journal/journal.js';
import { type Agenda, agendaOf, type Meeting, type OutcomeProgress, progressOf } from './rhythm/agenda.js';
import { type Posted, post } from './rhythm/channels.js';
import { type DailyStatus, type Digest, digestOf, releaseNotes } from './rhythm/digest.js';
import { type Hat, hatsAt } from './rhythm/hats.js';
import type { Phase, PulseSettings } from './settings.js';
import { type InitOptions, type InitStep, init, startPhase } from './setup/init.js';
import type { Board, Item, Listing } from './work/board.js';
import * as claims from './work/claims.js';
import { contextOf, type ItemContext, noteOn, textOf } from './work/context.js';
import { type Created, create, type NewItem, startSpec } from './work/create.js';
import type { Claim } from './work/leases.js';
import { type Recorded, readBoard, record, SHORT } from './work/record.js';
import { type Move, renumber } from './work/renumber.js';
import { type Found, search } from './work/search.js';
import { type Changed, setField } from './work/set.js';
import { type Synced, sync, writeJournalToFiles } from './work/sync.js';
import { openWorkspace, type PulseOptions, type Workspace } from './workspace.js';

export type Shown =
  | ({
      kind: 'item';
      text: string;
      criteria: Criterion[];
      /** Why its file cannot be read as its author meant. */
      fault?: string;
    } & Item)
  | ({ kind: 'idea'; proposal?: Proposal } & AssessedIdea);

/** Opens a tree. It holds nothing open, so there is nothing to close. */
export async function openPulse(options: PulseOptions = {}): Promise<Pulse> {
  const as = options.as === undefined ? undefined : validate(inputs.name, options.as, 'the name');
  return new Pulse(await openWorkspace({ ...options, as }));
}

/**
 * One tree, as one person or agent sees it. Every method reads the files afresh and returns plain data.
 * Those that record something ask the remote themselves; those that only read know it as of the last `refresh`.
 */
export class Pulse {
  readonly root: string;
  readonly actor: string;
  readonly settings: PulseSettings;
  readonly #workspace: Workspace;
  #trouble?: string;

  constructor(workspace: Workspace) {
    this.root = workspace.root;
    this.actor = workspace.actor;
    this.settings = workspace.settings;
    this.#workspace = workspace;
  }

  init(options: InitOptions = {}): Promise<InitStep[]> {
    return init(this.#workspace, options);
  }

  /** Writes the templates and the skill of a phase that the team uses for the first time. Gives the new files. */
  startPhase(phase: Phase): Promise<string[]> {
    return startPhase(this.#workspace, validate(inputs.phase, phase, 'the phase'));
  }

  /** Whether there is a backlog here. */
  isSetUp(): boolean {
    return new Tree(this.#workspace.contextRoot).first('backlog') !== undefined;
  }

  /** Whether the team may have recorded something: a task needs no backlog file, only the project's settings. */
  mayHaveItems(): boolean {
    return this.isSetUp() || existsSync(join(this.root, SETTINGS_FILE));
  }

  /** Fetches main and what others recorded, and publishes what was recorded offline. False if the remote was not reached. */
  async refresh(): Promise<boolean> {
    const { reached, trouble } = await refresh(this.#workspace);
    this.#trouble = trouble;
    return reached;
  }

  /** Why what is shown may not be so, as of the last question to the remote. */
  warnings(): string[] {
    return [...(this.#trouble ? [this.#trouble] : []), ...standingWarnings(this.#workspace)];
  }

  /** The backlog's items and the decision records. Quicker than `items`, which also reads each item's file. */
  list(): Promise<Listing[]> {
    return this.#view((board) => board.entries.map((entry) => board.listing(entry)), SHORT);
  }

  items(): Promise<Item[]> {
    return this.#view((board) => board.items(), SHORT);
  }

  /** What can be claimed now, most urgent first. */
  ready(): Promise<Item[]> {
    return this.#view(claims.readyItems, SHORT);
  }

  claims(): Promise<Claim[]> {
    return this.#view(claims.claimsOf, SHORT);
  }

  /** All that a board shows, from one reading of the files. `unaccepted` are the open rows that no person has let in. */
  overview() {
    return this.#view((board) => {
      const items = board.items();
      const open = items.filter(({ status }) => !isFinal(status));

      return {
        items,
        ready: claims.readyItems(board).map(({ id }) => id),
        unaccepted: open.filter(({ id }) => !board.isAccepted(id)).map(({ id }) => id),
        claims: claims.claimsOf(board),
        outcomes: progressOf(board, items),
      };
    });
  }

  show(id: string): Promise<Shown> {
    return this.#view((board): Shown => {
      const idea = findIdea(board, id);
      if (idea) {
        const proposal = proposalsOf(board).get(idea.id);
        return { kind: 'idea', ...idea, ...assessorOf(board)(idea.text, idea.id), proposal };
      }

      const entry = board.entryOrFile(id);
      return {
        kind: 'item',
        ...board.item(entry),
        text: entry.document ? textOf(entry.document) : (noteOn(board, entry.id) ?? ''),
        fault: entry.document?.fault?.message,
        criteria: entry.document ? criteriaOf(entry.document) : [],
      };
    });
  }

  /** The items, decision records and ideas that hold every word of `query`, best first. */
  search(query: string): Promise<Found[]> {
    return this.#view((board) => search(board, validate(inputs.text, query, 'the query')));
  }

  context(id: string, { budget = 4000 } = {}): Promise<ItemContext> {
    return this.#view((board) =>
      contextOf(board, this.settings, id, validate(inputs.budget, budget, 'the budget')),
    );
  }

  /** The backlogs and decision records that cannot be read as their authors meant. The other methods show what they can of them. */
  faults(): { file: string; line: number; message: string }[] {
    const { contextRoot, parsed } = this.#workspace;

    return new Tree(contextRoot, undefined, parsed)
      .all('backlog', 'adr')
      .flatMap(({ file, kind, fault, outline }) => {
        const faults = [...(fault ? [fault] : []), ...(kind === 'backlog' ? unreadRows(outline) : [])];
        return faults.map((each) => ({ file, ...each }));
      });
  }

  create(item: NewItem): Promise<Recorded<Created>> {
    return this.#change((workspace) => create(workspace, validate(inputs.newItem, item, 'the item')));
  }

  /** Brings in what `readPath` or `readIssues` has read. Doing so again updates, and overwrites no edit. */
  async import(reading: Reading, { dryRun = false } = {}): Promise<Recorded<Imported>> {
    const { importReading } = await import('./import/import.js');
    if (dryRun) return importReading(this.#workspace, reading, { dryRun });
    return this.#change((workspace) => importReading(workspace, reading));
  }

  /** What to ask an agent, for it to propose items that the backlog does not have yet. */
  async planPrompt(file: string, requirements: string): Promise<string> {
    const { planPrompt } = await import('./plan/plan.js');
    return this.#view((board) => planPrompt(board, file, requirements));
  }

  spec(id: string): Promise<{ id: string; file: string; created: boolean }> {
    return startSpec(this.#workspace, id);
  }

  set(id: string, field: string, value: string): Promise<Recorded<Changed>> {
    return this.#change((workspace) => setField(workspace, id, field, validate(inputs.value, value, field)));
  }

  /** Writes the journal into the files, in one commit. Refuses a work branch unless `here`. */
  sync({ commit = true, here = false } = {}): Promise<Synced> {
    return sync(this.#workspace, { commit, here });
  }

  renumber(id?: string, to?: string): Promise<Move[]> {
    return this.#change((workspace) => renumber(workspace, id, to));
  }

  claim(
    id: string,
    options: { files?: string[]; hours?: number } = {},
  ): Promise<Recorded<claims.ClaimResult>> {
    return this.#change((workspace) =>
      claims.claim(workspace, id, validate(inputs.claim, options, 'the claim')),
    );
  }

  async renew(id: string): Promise<Recorded<claims.RenewResult>> {
    return claims.renew(await claims.asHolder(this.#workspace, id), id);
  }

  release(id: string, { force = false } = {}): Promise<Recorded<claims.ReleaseResult>> {
    return this.#change(async (workspace) => claims.release(await claims.asHolder(workspace, id), id, force));
  }

  /** Puts an item in review. It is done when a commit with the returned trailer reaches main. */
  done(id: string): Promise<Recorded<claims.DoneResult>> {
    return this.#change(async (workspace) => claims.markDone(await claims.asHolder(workspace, id), id));
  }

  idea(text: string): Promise<Recorded<PostedIdea>> {
    return this.#change((workspace) => postIdea(workspace, validate(inputs.text, text, 'the idea')));
  }

  ideas(): Promise<Idea[]> {
    return this.#view(ideasOf);
  }

  /** The ideas that wait for a decision, each beside what bears on it. */
  triage(): Promise<AssessedIdea[]> {
    return this.#view(triage);
  }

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

  reject(id: string, rejection: { reason: string } & Seen): Promise<Recorded<DecidedIdea>> {
    return this.#change((workspace) =>
      decline(workspace, id, {
        verdict: 'rejected',
        ...validate(inputs.rejection, rejection, 'the rejection'),
      }),
    );
  }

  defer(id: string, deferral: { reason: string; until?: string } & Seen): Promise<Recorded<DecidedIdea>> {
    return this.#change((workspace) =>
      decline(workspace, id, { verdict: 'deferred', ...validate(inputs.deferral, deferral, 'the deferral') }),
    );
  }

  check(options: CheckOptions = {}): Promise<CheckResult> {
    return this.#view((board) => check(this.#workspace, board, options));
  }

  fitness(options: CommandOptions = {}): Promise<CommandResult[]> {
    return runCommands(this.#workspace, this.settings.fitness, options);
  }

  /** The coding, testing and release gates run the team's commands. */
  async gate(phase: Phase, options: GateOptions = {}): Promise<GateResult> {
    return runGate(this.#workspace, validate(inputs.phase, phase, 'the phase'), options);
  }

  async sign(phase: Phase, options: GateOptions = {}): Promise<Recorded<GateResult>> {
    return signGate(this.#workspace, validate(inputs.phase, phase, 'the phase'), options);
  }

  handoff(phase: Phase, options: HandoffOptions = {}): Promise<HandoffResult> {
    return this.#change((workspace) => {
      const remarks = validate(inputs.remarks, options, 'the handoff');
      return handOff(workspace, validate(inputs.phase, phase, 'the phase'), { ...options, ...remarks });
    });
  }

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

  digest({ days = 1 } = {}): Promise<Digest> {
    return this.#view((board) => digestOf(this.#workspace, board, validate(inputs.days, days, 'days')));
  }

  agenda(meeting: Meeting): Promise<Agenda> {
    return this.#view((board) =>
      agendaOf(board, this.settings, validate(inputs.meeting, meeting, 'the meeting')),
    );
  }

  outcomes(): Promise<OutcomeProgress[]> {
    return this.#view(progressOf);
  }

  hats(): Hat[] {
    return hatsAt(this.#workspace.now(), this.settings);
  }

  /** What was finished since the last release. */
  notes(): Promise<{ since?: string; items: Item[] }> {
    return this.#view((board) => releaseNotes(this.#workspace, board));
  }

  /** Posts plain text to a chat channel of the settings. */
  post(channel: string, text: string): Promise<Posted> {
    return post(this.settings, channel, text);
  }

  async #view<Result>(
    look: (board: Board) => Result | Promise<Result>,
    options?: ReadOptions,
  ): Promise<Result> {
    return look(await readBoard(this.#workspace, options));
  }

  /** Files that git does not track are on no branch, so nothing is gained by waiting for `sync`. */
  async #change<Result>(change: (workspace: Workspace) => Promise<Result>): Promise<Result> {
    const result = await change(this.#workspace);
    if (!this.#workspace.contextGit && this.isSetUp()) await writeJournalToFiles(this.#workspace);
    return result;
  }
}
