import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { validate } from '../base/validate.js';
import { SETTINGS_FILE } from '../system/locate.js';
import { unreadRows } from './artifacts/backlog.js';
import { type Criterion, criteriaOf } from './artifacts/criteria.js';
import { isFinal } from './artifacts/statuses.js';
import { Tree } from './artifacts/tree.js';
import { type AssessedIdea, assessorOf, triage } from './filter/assess.js';
import { findIdea } from './filter/decide.js';
import { type Idea, ideasOf } from './filter/ideas.js';
import { type Proposal, proposalsOf } from './filter/proposals.js';
import { refresh, standingWarnings } from './freshness.js';
import { sourcesIn } from './import/find.js';
import { inputs } from './inputs.js';
import type { ReadOptions } from './journal/journal.js';
import { type Agenda, agendaOf, type Meeting, type OutcomeProgress, progressOf } from './rhythm/agenda.js';
import { type Digest, digestOf, releaseNotes } from './rhythm/digest.js';
import { type Hat, hatsAt } from './rhythm/hats.js';
import type { PulseSettings } from './settings.js';
import type { Board } from './work/board.js';
import * as claims from './work/claims.js';
import { contextOf, type ItemContext, noteOn, textOf } from './work/context.js';
import type { Item, Listing } from './work/item.js';
import type { Claim } from './work/leases.js';
import { readBoard, SHORT } from './work/record.js';
import { type Found, search } from './work/search.js';
import type { Workspace } from './workspace.js';

export type Shown =
  | ({
      kind: 'item';
      text: string;
      criteria: Criterion[];
      /** Why its file cannot be read as its author meant. */
      fault?: string;
    } & Item)
  | ({ kind: 'idea'; proposal?: Proposal } & AssessedIdea);

/** What can be read of a tree. Each method reads the files afresh, and knows the remote as of the last `refresh`. */
export class PulseView {
  /** The folder of the tree. */
  readonly root: string;
  /** The name under which the caller acts. */
  readonly actor: string;
  /** The `pulse` section of `formicary.yaml`, with its defaults. */
  readonly settings: PulseSettings;
  readonly #workspace: Workspace;
  #trouble?: string;

  constructor(workspace: Workspace) {
    this.root = workspace.root;
    this.actor = workspace.actor;
    this.settings = workspace.settings;
    this.#workspace = workspace;
  }

  /** Whether there is a backlog here. */
  isSetUp(): boolean {
    return new Tree(this.#workspace.contextRoot).first('backlog') !== undefined;
  }

  /** Whether the team may have recorded something: a task or an import needs no backlog file. */
  mayHaveItems(): boolean {
    return this.isSetUp() || existsSync(join(this.root, SETTINGS_FILE)) || sourcesIn(this.root).length > 0;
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

  /** As `list`, with the planning and the holder of each. */
  items(): Promise<Item[]> {
    return this.#view((board) => board.items(), SHORT);
  }

  /** What can be claimed now, most urgent first. */
  ready(): Promise<Item[]> {
    return this.#view(claims.readyItems, SHORT);
  }

  /** The claims that are in force. */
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

  /** One item, decision record or idea, with its text. */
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

  /** What an agent needs for one item, the most needed first, within `budget` tokens of 3.5 bytes each. */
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

  /** What to ask an agent, for it to propose items that the backlog does not have yet. */
  async planPrompt(file: string, requirements: string): Promise<string> {
    const { planPrompt } = await import('./plan/plan.js');
    return this.#view((board) => planPrompt(board, file, requirements));
  }

  /** Every idea, decided or not. */
  ideas(): Promise<Idea[]> {
    return this.#view(ideasOf);
  }

  /** The ideas that wait for a decision, each beside what bears on it. */
  triage(): Promise<AssessedIdea[]> {
    return this.#view(triage);
  }

  /** What the team did in the last `days`. */
  digest({ days = 1 } = {}): Promise<Digest> {
    return this.#view((board) => digestOf(this.#workspace, board, validate(inputs.days, days, 'days')));
  }

  /** The topics of a meeting, with their minutes. */
  agenda(meeting: Meeting): Promise<Agenda> {
    return this.#view((board) =>
      agendaOf(board, this.settings, validate(inputs.meeting, meeting, 'the meeting')),
    );
  }

  /** The roadmap's outcomes, and how many of their items are done. */
  outcomes(): Promise<OutcomeProgress[]> {
    return this.#view(progressOf);
  }

  /** Who wears which role now. */
  hats(): Hat[] {
    return hatsAt(this.#workspace.now(), this.settings);
  }

  /** What was finished since the last release. */
  notes(): Promise<{ since?: string; items: Item[] }> {
    return this.#view((board) => releaseNotes(this.#workspace, board));
  }

  async #view<Result>(
    look: (board: Board) => Result | Promise<Result>,
    options?: ReadOptions,
  ): Promise<Result> {
    return look(await readBoard(this.#workspace, options));
  }
}
