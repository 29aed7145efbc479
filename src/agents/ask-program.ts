import { stripVTControlCharacters } from 'node:util';
import { SILENCE_MS, spanOf } from './events.js';
import { type Failure, providerFailure } from './faults.js';
import { Lines } from './lines.js';
import { type Answer, failureOf, lastWordsOf, type Turn, wasAborted } from './program.js';
import { faultIn } from './provider-faults.js';
import { runWithPrompt } from './run-with-prompt.js';

/** Sysexits' code for a failure that passes. */
const EX_TEMPFAIL = 75;

/** Puts one prompt to a plain program. Each line that it prints is an event, and all of stdout is its answer. */
export async function askProgram(turn: Turn): Promise<Answer> {
  const { program, fixedUsd, silenceMs, onEvent } = turn;
  const say = (text: string) => onEvent?.({ kind: 'text', text: stripVTControlCharacters(text) });
  const lines = { stdout: new Lines(say), stderr: new Lines(say) };

  // Many programs print only at the end, so silence stops one only where the settings give it a length.
  const stop = new AbortController();
  const silent = `${program} has printed nothing for ${spanOf(silenceMs ?? SILENCE_MS)}.`;
  const silence = setInterval(() => (silenceMs ? stop.abort() : say(silent)), silenceMs ?? SILENCE_MS);

  // It is charged before it starts, so that a crash forgets nothing.
  if (fixedUsd !== undefined) onEvent?.({ kind: 'usage', costUsd: fixedUsd });

  const run = await runWithPrompt(turn, {
    signal: AbortSignal.any([turn.signal, stop.signal]),
    onOutput(text, stream) {
      silence.refresh();
      lines[stream].add(text);
    },
  }).finally(() => clearInterval(silence));
  for (const each of Object.values(lines)) each.flush();

  const fails = (failure: Failure) => ({ text: '', failure });
  if (!run)
    return fails(stop.signal.aborted ? providerFailure(silent, { kind: 'unavailable' }) : wasAborted(turn));
  if (run.kind === 'not_started') return { ...fails(failureOf(program, run, [])), costUsd: fixedUsd && 0 };
  if (run.code === 0 && run.stdoutWasCut) return fails({ reason: `${program} printed more than 1 MB.` });
  if (run.code === 0) return { text: stripVTControlCharacters(run.stdout).trimEnd() };

  // Some programs echo their prompt, whose words say nothing of the set-up.
  const ownWords = [run.stderr, run.stdout].map((text) => text.replaceAll(turn.prompt, ''));
  const failure = failureOf(program, run, ownWords);
  const fault =
    faultIn(lastWordsOf(ownWords)) ?? (run.code === EX_TEMPFAIL && { kind: 'unavailable' as const });

  return fails(fault ? providerFailure(failure.reason, fault) : failure);
}
