import { hosts, isEditTool } from '../../hosts/hosts.js';
import type { Finished } from '../../system/process-group.js';
import type { Failure } from '../faults.js';
import { Lines } from '../lines.js';
import { Monitor } from '../monitor.js';
import { type Answer, failureOf, type Turn, wasAborted } from '../program.js';
import { runWithPrompt } from '../run-with-prompt.js';
import type { PresetName } from '../settings.js';
import type { Session } from './preset.js';
import { presets } from './presets.js';

/** One line may hold a whole file that the host has read. */
const MAX_LINE = 64_000_000;
/** It becomes an argument, so it must not look like an option. */
const SESSION_ID = /^\w[\w-]*$/;

/** Puts one prompt to a coding host. */
export async function askHost(preset: PresetName, turn: Turn): Promise<Answer> {
  if (SESSION_ID.test(turn.conversation ?? '')) {
    const moved = `You are now in ${turn.cwd}. Work there, and use no other folder from earlier in this conversation.`;
    const { hasBegun, ...answer } = await runHost(preset, { ...turn, prompt: `${moved}\n\n${turn.prompt}` });
    if (hasBegun || turn.signal.aborted) return answer;

    turn.onEvent?.({
      kind: 'text',
      text: 'The earlier conversation could not be resumed. Starting a new one.',
    });
  }
  return runHost(preset, { ...turn, conversation: undefined });
}

async function runHost(preset: PresetName, turn: Turn): Promise<Answer & { hasBegun: boolean }> {
  const { flags, reader } = presets[preset];
  const session: Session = { answer: '', uses: [], denied: [] };
  const line = [...turn.line, ...flags(turn)];
  const monitor = new Monitor(turn);
  const lines = new Lines(reader(session, monitor, turn), MAX_LINE);

  const run = await runWithPrompt(
    { ...turn, line },
    { signal: monitor.signal, onOutput: (text, stream) => stream === 'stdout' && lines.add(text) },
  ).finally(() => {
    lines.flush();
    monitor.close();
  });
  if (session.total) monitor.meter.settle(session.total);

  const isDone = !run && monitor.failure && session.ending === 'finished';
  const stopped = isDone ? undefined : (monitor.failure ?? wasAborted(turn));
  const failure =
    (run ? failureIn(run, session, preset, turn) : stopped) ?? deniedEdit(session, preset, turn);
  const { costUsd, tokens } = monitor.meter.spent;
  // A host that was turned away before its first response has cost nothing, which is not an unknown cost.
  const isFree = failure?.setupFault && !session.answer && session.uses.length === 0;

  return {
    text: session.answer,
    uses: session.uses,
    conversation: session.id,
    costUsd: costUsd ?? (isFree ? 0 : undefined),
    tokens,
    firstUsd: monitor.meter.firstUsd,
    failure,
    hasBegun: !failure || session.id !== undefined || failure.fault !== undefined || Boolean(costUsd),
  };
}

function failureIn(
  run: Finished,
  { ending, isOverBudget }: Session,
  preset: PresetName,
  turn: Turn,
): Failure | undefined {
  const { program } = turn;
  if (run.kind === 'not_started') return failureOf(program, run, []);
  if (ending === 'finished')
    return run.code === 0 || isOverBudget ? undefined : failureOf(program, run, [run.stderr]);

  if (run.code === 0 && !ending) {
    return {
      reason: `${program} printed no result in the form of ${hosts[preset].title}.`,
      setupFault: true,
    };
  }
  if (ending?.reachedLimit) return ending;

  const failure = failureOf(program, run, [ending?.reason ?? run.stderr]);
  // With no output at all it never reached its model: a flag or a setting was refused.
  const neverStarted = run.code !== null && !run.stdout;

  return {
    ...failure,
    ...(neverStarted && { setupFault: true }),
    ...ending,
    ...presets[preset].causeOfExit?.(run.code ?? 0, failure.reason),
    reason: failure.reason,
  };
}

/** A host that was refused every edit still ends well, with nothing done. */
function deniedEdit(
  { denied, uses }: Session,
  preset: PresetName,
  { role, program }: Turn,
): Failure | undefined {
  const isEdit = (tool: string) => isEditTool(hosts[preset], tool);
  if (role === 'reviewer' || !denied.some(isEdit) || uses.some(({ tool }) => isEdit(tool))) return undefined;

  return {
    reason: `${program} was denied permission to edit. Grant that in its command line.`,
    setupFault: true,
  };
}
