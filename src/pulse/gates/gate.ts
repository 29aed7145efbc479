import { FormicaryError } from '../../base/errors.js';
import type { Git } from '../../system/git.js';
import { proseOf } from '../artifacts/decisions.js';
import type { DocumentKind } from '../artifacts/document.js';
import { fingerprint } from '../artifacts/files.js';
import type { CommandOptions, Start } from '../check/commands.js';
import { isAttempt } from '../main/main-branch.js';
import { singleLine } from '../markdown/inline.js';
import { PHASES, type Phase } from '../settings.js';
import type { Board } from '../work/board.js';
import { ownClaims } from '../work/claims.js';
import type { Entry } from '../work/entries.js';
import { type Recorded, readBoard, record } from '../work/record.js';
import { writtenStatus } from '../work/written-status.js';
import { requirePerson, type Workspace } from '../workspace.js';
import { type Condition, type GateInput, SIGNED } from './condition.js';
import { codingGate, releaseGate, securityGate, testingGate } from './delivery-gates.js';
import { analysisGate, architectureGate, requirementsGate } from './planning-gates.js';
import { type Subject, subjectOf, withCopyOf } from './subject.js';

/** Makes the copy of a branch at `top` ready for commands, and says how they start. `root` matches `original`. */
export type PrepareCopy = (copy: {
  original: string;
  top: string;
  root: string;
  signal?: AbortSignal;
}) => Promise<Start>;

export interface GateOptions extends CommandOptions {
  /** The item at the gate. For coding and testing it defaults to the one that is claimed here. */
  item?: string;
  /** Without it, the commands for an item in review run only where its branch is checked out. */
  prepareCopy?: PrepareCopy;
}

export interface GateResult extends Subject {
  phase: Phase;
  item?: string;
  ok: boolean;
  conditions: Condition[];
  /** Who has signed what the phase produced, as it is now. */
  signedBy: string[];
}

export interface HandoffOptions extends GateOptions {
  note?: string;
  /** Crosses without the gate, for this reason, which the log keeps. */
  skip?: string;
}

export type HandoffResult =
  | Recorded<{ kind: 'logged'; phase: Phase; next?: Phase; item?: string; skipped: Phase[] }>
  | { kind: 'stopped'; gate: GateResult };

const UNCOMMITTED =
  'A signature covers one commit, and the checkout has changes beside it. Commit or remove them.';

const GATES: Record<Phase, (input: GateInput) => Condition[] | Promise<Condition[]>> = {
  analysis: analysisGate,
  requirements: requirementsGate,
  architecture: architectureGate,
  coding: codingGate,
  testing: testingGate,
  security: securityGate,
  release: releaseGate,
};

const PRODUCTS: Partial<Record<Phase, DocumentKind[]>> = {
  analysis: ['analysis'],
  requirements: ['spec', 'architect-handoff'],
  architecture: ['adr', 'arc42', 'plan'],
  security: ['audit'],
};

export async function runGate(workspace: Workspace, phase: Phase, options: GateOptions): Promise<GateResult> {
  return (await judge(workspace, phase, options)).gate;
}

/** Signs a gate whose other conditions hold. An edit of what was signed voids the signature. */
export async function signGate(
  workspace: Workspace,
  phase: Phase,
  options: GateOptions,
): Promise<Recorded<GateResult>> {
  requirePerson(workspace, 'sign a gate');

  const { gate, covers } = await judge(workspace, phase, options);
  const others = gate.conditions.filter(({ name }) => name !== SIGNED);
  if (covers === undefined) {
    const problems = [{ message: UNCOMMITTED }];
    return { ...gate, ok: false, conditions: [...others, { name: SIGNED, problems }], confirmed: true };
  }
  if (!others.every(holds)) return { ...gate, confirmed: true };

  const conditions = gate.conditions.map(({ name }) => ({ name, problems: [] }));
  const signedBy = [...new Set([...gate.signedBy, workspace.actor])];

  return record(workspace, () => ({
    changes: [{ kind: 'sign', phase, covers, item: gate.item }],
    result: { ...gate, ok: true, conditions, signedBy },
  }));
}

/** `covers` stands for what was judged, and is missing where that cannot be signed. */
async function judge(workspace: Workspace, phase: Phase, options: GateOptions) {
  const board = await readBoard(workspace);
  const entry = entryAt(workspace, board, phase, options.item);
  const input = { signal: options.signal, onCommand: options.onCommand, workspace, board, entry };

  const subject = isOfCode(phase) ? await subjectOf(workspace, board, entry) : {};
  const conditions = await (subject.branch ? onBranch(phase, input, subject, options) : GATES[phase](input));

  // What the team has signed of its documents holds for each item. What it has signed of code does not.
  const covers = isOfCode(phase) ? (workspace.git ? subject.commit : '') : fingerprintOf(board, phase, entry);
  const signatures = board.events.filter(
    (event) =>
      event.kind === 'sign' &&
      event.phase === phase &&
      event.covers === covers &&
      (event.item === entry?.id || (!event.item && !isOfCode(phase))),
  );
  const signedBy = [...new Set(signatures.map(({ by }) => by))];

  if (workspace.settings.sign.includes(phase)) {
    const message = covers === undefined ? UNCOMMITTED : 'Nobody has signed it as it is now.';
    conditions.push({ name: SIGNED, problems: signedBy.length ? [] : [{ message }] });
  }
  const gate = { phase, item: entry?.id, ...subject, ok: conditions.every(holds), conditions, signedBy };
  return { gate, covers };
}

/** A person's branch may bring the item's file. An agent's is judged by the checkout's. */
function onBranch(
  phase: Phase,
  input: GateInput,
  { branch, commit = '' }: Subject,
  { prepareCopy }: GateOptions,
) {
  const { workspace, entry, signal } = input;
  const git = workspace.git as Git;

  return withCopyOf(git, commit, async (copy) => {
    const hasContext = git === workspace.contextGit && !isAttempt(branch);
    const board = hasContext
      ? await readBoard({ ...workspace, contextRoot: copy.root, parsed: new Map() })
      : input.board;

    let started: Promise<Start> | undefined;
    const start = () => {
      if (!prepareCopy)
        throw new FormicaryError(
          'other_branch',
          `${entry?.id} is in review on ${branch}.`,
          'Check that out.',
        );
      started ??= prepareCopy({ ...copy, original: workspace.root, signal });
      return started;
    };

    const there = { ...workspace, root: copy.root, git: undefined };
    return GATES[phase]({
      ...input,
      workspace: there,
      board,
      entry: board.find(entry?.id ?? '') ?? entry,
      start,
    });
  });
}

/** Logs the crossing out of `phase`, if its gate holds or is skipped with a reason. */
export async function handOff(
  workspace: Workspace,
  phase: Phase,
  options: HandoffOptions,
): Promise<HandoffResult> {
  const { note, skip } = options;
  if (skip && workspace.settings.sign.includes(phase))
    requirePerson(workspace, 'skip a gate that a person signs');

  const gate = skip ? undefined : await runGate(workspace, phase, options);
  if (gate && !gate.ok) return { kind: 'stopped', gate };

  return record(workspace, (board) => {
    const item = entryAt(workspace, board, phase, options.item)?.id;
    const skipped = skippedBefore(board, phase, item);
    const signedBy = gate?.signedBy.join(', ') || undefined;

    return {
      changes: [{ kind: 'handoff', phase, item, note, skipped, skipReason: skip, signedBy }],
      result: { kind: 'logged' as const, phase, next: PHASES[PHASES.indexOf(phase) + 1], item, skipped },
    };
  });
}

/** The earlier phases of which the log says nothing yet, for this item or for the project. */
export function skippedBefore({ events }: Board, phase: Phase, item: string | undefined): Phase[] {
  const logged = events.flatMap((event) => {
    if (event.kind !== 'handoff' || (item && event.item && event.item !== item)) return [];
    return event.item === item ? [event.phase, ...event.skipped] : [event.phase];
  });
  return PHASES.slice(0, PHASES.indexOf(phase)).filter((earlier) => !logged.includes(earlier));
}

function entryAt(
  workspace: Workspace,
  board: Board,
  phase: Phase,
  mention: string | undefined,
): Entry | undefined {
  if (mention) return board.entryOrFile(mention);

  const [claim, ...others] = isOfCode(phase) ? ownClaims(workspace, board) : [];
  return claim && others.length === 0 ? board.find(claim.id) : undefined;
}

function isOfCode(phase: Phase): boolean {
  return phase === 'coding' || phase === 'testing';
}

/** Stands for the phase's documents, or for a release the finished items. */
function fingerprintOf(board: Board, phase: Phase, entry: Entry | undefined): string {
  const kinds = PRODUCTS[phase];
  if (kinds) {
    const documents = board.tree
      .all(...kinds)
      .filter((each) => !entry || each.kind !== 'spec' || each === entry.document);
    return fingerprint(singleLine(documents.map(proseOf).join('\n')));
  }

  const finished = board.entries.filter((each) => writtenStatus(each) === 'done');
  return fingerprint(
    finished
      .map(({ id }) => id)
      .sort()
      .join(),
  );
}

function holds({ problems }: Condition): boolean {
  return problems.length === 0;
}
