import { proseOf } from '../artifacts/decisions.js';
import type { DocumentKind } from '../artifacts/document.js';
import { fingerprint } from '../artifacts/files.js';
import type { CommandOptions } from '../check/commands.js';
import { singleLine } from '../markdown/inline.js';
import { PHASES, type Phase } from '../settings.js';
import type { Board } from '../work/board.js';
import { ownClaims } from '../work/claims.js';
import type { Entry } from '../work/entries.js';
import { type Recorded, readBoard, record } from '../work/record.js';
import { requirePerson, type Workspace } from '../workspace.js';
import { CONDITIONS, type Condition, type GateInput } from './condition.js';
import { codingGate, releaseGate, securityGate, testingGate } from './delivery-gates.js';
import { analysisGate, architectureGate, requirementsGate } from './planning-gates.js';

export interface GateOptions extends CommandOptions {
  /** The item at the gate. For coding and testing it defaults to the one that is claimed here. */
  item?: string;
}

export interface GateResult {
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
  const board = await readBoard(workspace);
  const entry = entryAt(workspace, board, phase, options.item);
  const conditions = await GATES[phase]({ ...options, workspace, board, entry });

  const covers = await fingerprintOf(workspace, board, phase, entry);
  const signatures = board.events.filter(
    (event) => event.kind === 'sign' && event.phase === phase && event.covers === covers,
  );
  const signedBy = [...new Set(signatures.map(({ by }) => by))];

  if (workspace.settings.sign.includes(phase)) {
    const message = `Nobody has signed it as it is now. A person can, with formicary pulse gate ${phase} --sign.`;
    conditions.push({ name: CONDITIONS.signed, problems: signedBy.length ? [] : [{ message }] });
  }
  return { phase, item: entry?.id, ok: conditions.every(holds), conditions, signedBy };
}

/** Signs a gate whose other conditions hold. An edit of what was signed voids the signature. */
export async function signGate(
  workspace: Workspace,
  phase: Phase,
  options: GateOptions,
): Promise<Recorded<GateResult>> {
  requirePerson(workspace, 'sign a gate');

  const gate = await runGate(workspace, phase, options);
  if (!gate.conditions.every((condition) => condition.name === CONDITIONS.signed || holds(condition)))
    return { ...gate, confirmed: true };

  const board = await readBoard(workspace);
  const covers = await fingerprintOf(workspace, board, phase, entryAt(workspace, board, phase, gate.item));
  const conditions = gate.conditions.map(({ name }) => ({ name, problems: [] }));
  const signedBy = [...new Set([...gate.signedBy, workspace.actor])];

  return record(workspace, () => ({
    changes: [{ kind: 'sign', phase, covers }],
    result: { ...gate, ok: true, conditions, signedBy },
  }));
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

  const [claim, ...others] = phase === 'coding' || phase === 'testing' ? ownClaims(workspace, board) : [];
  return claim && others.length === 0 ? board.find(claim.id) : undefined;
}

/** Stands for what a signature is about: the phase's documents, the commit, or the finished items. */
async function fingerprintOf(
  { git }: Workspace,
  board: Board,
  phase: Phase,
  entry: Entry | undefined,
): Promise<string> {
  const kinds = PRODUCTS[phase];
  if (kinds) {
    const documents = board.tree
      .all(...kinds)
      .filter((each) => !entry || each.kind !== 'spec' || each === entry.document);
    return fingerprint(singleLine(documents.map(proseOf).join('\n')));
  }
  if (phase !== 'release') return (await git?.ask('rev-parse', 'HEAD')) ?? '';

  const finished = board.entries.filter((each) => board.writtenStatus(each) === 'done');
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
