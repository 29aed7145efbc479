import { FormicaryError } from '../../base/errors.js';
import { validate } from '../../base/validate.js';
import { criteriaOf } from '../artifacts/criteria.js';
import { isWork } from '../artifacts/ids.js';
import { isFinal, mayStart } from '../artifacts/statuses.js';
import { uncovered } from '../gates/coverage.js';
import { inputs } from '../inputs.js';
import type { EventOf, PulseEvent, Review } from '../journal/events.js';
import type { Landing } from '../main/landings.js';
import { changeOf } from '../main/patches.js';
import { hasPlaceholders } from '../setup/templates.js';
import type { Board } from '../work/board.js';
import { create, taskOf } from '../work/create.js';
import type { Entry } from '../work/entries.js';
import type { Item } from '../work/item.js';
import { bodyText } from '../work/item-text.js';
import { readBoard, record, requireBacklog, SHORT } from '../work/record.js';
import { describeHalt } from '../work/reports.js';
import { writeJournalToFiles } from '../work/sync.js';
import { writtenStatus } from '../work/written-status.js';
import { openWorkspace, type PulseOptions, requirePerson, type Workspace } from '../workspace.js';
import { briefOf } from './brief.js';
import { type Standing, taking, telling } from './standings.js';

export interface DelegatedItem extends Item {
  /** Why it must not be started, though its status allows that. */
  whyNot?: string;
  /** Its change was given up, and nobody has claimed it since. */
  wasDropped: boolean;
  /** Whether this delegate holds its claim. */
  isOurs: boolean;
  landing?: Landing;
}

type Delivered = { state: 'in review'; account: string } & Omit<Review, 'change'>;
type Told = Exclude<Standing, { state: 'in review' }> | Delivered;
type Taken = { kind: 'won' } | { kind: 'lost'; why: string } | { kind: 'unconfirmed' };

export interface DelegateOptions extends PulseOptions {
  /** For delegates in several clones that act as one: what their claim on an item is known by. */
  placeOf?(id: string): string;
}

export async function openDelegate({ placeOf, ...options }: DelegateOptions): Promise<Delegate> {
  return new Delegate(await openWorkspace(options), placeOf);
}

/**
 * Pulse for a program to which a person hands the backlog. It reads the context as main has it, with the
 * checkout's own edits, and changes no tracked file.
 */
class Delegate {
  readonly #person: Workspace;
  readonly #own: Workspace;
  readonly #placeOf: DelegateOptions['placeOf'];

  constructor(workspace: Workspace, placeOf: DelegateOptions['placeOf']) {
    this.#placeOf = placeOf;
    this.#person = { ...workspace, followsMain: true };

    // If the claims were the person's, their next commit would get an item's trailer, and an agent that
    // calls `pulse done` would put an item in review before anyone has judged it.
    const { actor, place } = workspace;
    this.#own = { ...this.#person, actor: `${actor}/work`, place: `${place}/work`, isNamed: true };
  }

  get place(): string {
    return this.#own.place;
  }

  /** The remote whose main branch counts. The clone may not have it. */
  get remote(): string {
    return this.#own.main.remote;
  }

  mainRef(): Promise<string | undefined> {
    return this.#own.main.ref();
  }

  /** Throws if the remote refuses the log-in, or if the clone is shallow and cannot be deepened. */
  async refresh(): Promise<boolean> {
    const reached = await this.#own.journal.refresh();
    await this.#own.main.requireWholeHistory();
    return reached;
  }

  async items(): Promise<DelegatedItem[]> {
    await this.#own.main.requireWholeHistory();

    const board = await readBoard(this.#own, SHORT);
    if (board.tree.first('backlog')) requireBacklog(board.tree);

    const elsewhere = this.#specsElsewhere(board);
    return board.distinct.map((entry) => this.#itemOf(board, entry, elsewhere));
  }

  async resolve(mention: string): Promise<string> {
    return (await readBoard(this.#own, SHORT)).get(mention).id;
  }

  /**
   * Adds a task in the person's name. The same words name the same item while it is unfinished, so a command that
   * is run again adds nothing.
   */
  async add(text: string): Promise<string> {
    requirePerson(this.#person, 'add work');

    const task = validate(inputs.newItem, taskOf(text), 'the task');
    const board = await readBoard(this.#own, SHORT);
    const isSame = (event: PulseEvent): event is EventOf<'add'> =>
      event.kind === 'add' && event.facts.title === task.title && event.body === bodyText(task);

    const earlier = board.find(board.events.findLast(isSame)?.id ?? '');
    if (earlier && !isFinal(writtenStatus(earlier))) return earlier.id;

    const { id } = await create(this.#person, task);
    await this.#writeIgnoredFiles();
    return id;
  }

  async brief(id: string): Promise<string> {
    return briefOf(await readBoard(this.#own), this.#own.settings, id);
  }

  async uncovered(id: string, root: string): Promise<string[]> {
    const board = await readBoard(this.#own, SHORT);
    return (await uncovered([board.get(id)], root)).map(({ message }) => message);
  }

  async claim(id: string): Promise<Taken> {
    const { why, confirmed } = await record<{ why?: string }>(
      this.#own,
      (board) => {
        const entry = board.find(id);
        const taken = entry ? taking(this.#holderOf(id), board, entry) : 'it has left the backlog';
        return typeof taken === 'string'
          ? { changes: [], result: { why: taken } }
          : { changes: taken, result: {} };
      },
      { needsBacklog: false, remote: 'needed', short: true },
    );

    if (why) return { kind: 'lost', why };
    return { kind: confirmed ? 'won' : 'unconfirmed' };
  }

  /** False if only this clone has it so far. */
  async tell(id: string, told: Told): Promise<boolean> {
    const standing = told.state === 'in review' ? await this.#withChange(told) : told;

    const decide = (board: Board) => {
      // The claim on an item that has left the backlog must end too.
      const entry = board.find(id) ?? { id, changes: {} };
      return { changes: telling(this.#holderOf(id), board, entry, standing), result: {} };
    };
    // Only a handoff looks back at the log.
    const options = { needsBacklog: false, short: standing.state !== 'in review' };

    // Word that one clone kept back could overrule what another has told since.
    if (this.#placeOf) return (await record(this.#own, decide, { ...options, remote: 'needed' })).confirmed;

    const { confirmed } = await record(this.#own, decide, options).catch((error) => {
      // What has happened is kept, and published once the remote lets this clone in again.
      if (!(error instanceof FormicaryError && /^remote_(login|refused)$/.test(error.code))) throw error;
      return record(this.#own, decide, { ...options, remote: 'unasked' });
    });
    await this.#writeIgnoredFiles();
    return confirmed;
  }

  #holderOf(id: string): Workspace {
    return this.#placeOf ? { ...this.#own, place: this.#placeOf(id) } : this.#own;
  }

  async #withChange({ state, account, branch, base, commit, pullRequest }: Delivered): Promise<Standing> {
    const change = this.#own.git ? await changeOf(this.#own.git, base, commit) : [];
    return { state, account, review: { branch, base, commit, pullRequest, change } };
  }

  #itemOf(board: Board, entry: Entry, elsewhere: ReadonlySet<string>): DelegatedItem {
    const item = board.item(entry);
    const { id, status, claim, halt } = item;
    const wasOurs = board.leases.byItem.get(id)?.place === this.#holderOf(id).place;

    // A question outlasts its claim, and nobody should pay to have it asked again.
    const awaitsPerson = halt && halt.state !== 'paused' && !wasOurs ? describeHalt(halt) : undefined;
    return {
      ...item,
      files: wasOurs ? board.listedFiles(entry) : item.files,
      whyNot:
        isWork(id) && mayStart(status) ? (awaitsPerson ?? whyNotStart(board, entry, elsewhere)) : undefined,
      wasDropped: board.reports.get(id)?.wasDropped ?? false,
      isOurs: wasOurs && claim?.since !== undefined,
      landing: board.landings.get(id),
    };
  }

  /** The items whose file a teammate has started, and may not have pushed. */
  #specsElsewhere({ unsynced }: Board): Set<string> {
    return new Set(
      unsynced.flatMap((event) =>
        event.kind === 'add' && event.file && event.by !== this.#person.actor ? [event.id] : [],
      ),
    );
  }

  /** Files that git ignores are on no branch, so nothing is gained by waiting for `sync`. */
  async #writeIgnoredFiles(): Promise<void> {
    if (!this.#own.contextGit) await writeJournalToFiles(this.#own);
  }
}

function whyNotStart(
  board: Board,
  { id, document }: Entry,
  elsewhere: ReadonlySet<string>,
): string | undefined {
  if (!board.isAccepted(id)) return 'nobody has accepted it';
  if (!document) return elsewhere.has(id) ? 'its spec has not reached main' : undefined;

  const { fault, file, text } = document;
  if (fault) return `its spec cannot be read (${file}:${fault.line}: ${fault.message})`;
  return hasPlaceholders(text) && criteriaOf(document).length === 0
    ? 'its spec is still the template'
    : undefined;
}
