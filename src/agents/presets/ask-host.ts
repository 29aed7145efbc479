import type { Spent } from '../../council/agent.js';
import { callsOf } from '../../hosts/capabilities.js';
import { hosts, isEditTool } from '../../hosts/hosts.js';
import type { StartOptions } from '../../system/process-group.js';
import { type Answer, failureOf, type Run, runWithPrompt } from '../program.js';
import type { CommandSettings, PresetName } from '../settings.js';
import type { Session } from './preset.js';
import { presets } from './presets.js';

/** A host prints every file that it reads. Past this, the earliest calls are lost and the result is not. */
const MAX_OUTPUT_BYTES = 64_000_000;

interface HostOptions extends StartOptions {
  preset: PresetName;
  prices: CommandSettings['usdPerMillionTokens'];
  budgetUsd: number | undefined;
  /** Whether it is meant to be able to. A reviewer is not. */
  mayEdit: boolean;
}

/** Puts one prompt to a coding host. Its calls get the ids that its hooks would give them. */
export async function askHost(
  line: readonly string[],
  prompt: string,
  options: HostOptions,
): Promise<Answer> {
  const { preset, prices, budgetUsd, mayEdit, ...start } = options;
  const { flags, read } = presets[preset];

  const run = await runWithPrompt([...line, ...flags(budgetUsd)], prompt, {
    ...start,
    maxOutputBytes: MAX_OUTPUT_BYTES,
  });
  const session = read(run.stdout);

  return {
    text: session.answer,
    calls: session.uses.flatMap(callsOf).map(({ capability, ok }) => ({ capability, ok })),
    ...spentIn(session, prices),
    failure: failureIn(run, session, preset) ?? (mayEdit ? deniedEdit(run, session, preset) : undefined),
  };
}

function spentIn({ usage, costUsd }: Session, prices: HostOptions['prices']): Spent {
  if (!usage) return { costUsd };

  const { input, cachedInput, output } = usage;
  const priced =
    prices &&
    (input * prices.input + cachedInput * (prices.cachedInput ?? prices.input) + output * prices.output) /
      1e6;

  return { tokens: input + cachedInput + output, costUsd: costUsd ?? priced };
}

function failureIn(run: Run, session: Session, preset: PresetName): Answer['failure'] {
  const { ending } = session;
  if (run.code === 0 && ending.kind === 'finished') return undefined;

  if (run.code === 0 && ending.kind === 'unknown') {
    return {
      reason: `${run.program} printed no result in the form of ${hosts[preset].title}.`,
      isSetupFault: true,
    };
  }

  const failure = failureOf(run, [ending.kind === 'failed' ? ending.reason : run.stderr]);
  // With no output at all it never reached its model: a flag or a setting was refused.
  const neverStarted = run.code !== null && !run.stdout;
  const isSetupFault = neverStarted || presets[preset].setupExitCodes.includes(run.code ?? 0);

  return isSetupFault ? { ...failure, isSetupFault } : failure;
}

/** A host that was refused every edit still ends well, with nothing done. */
function deniedEdit({ program }: Run, { denied, uses }: Session, preset: PresetName): Answer['failure'] {
  const isEdit = (tool: string) => isEditTool(hosts[preset], tool);
  if (!denied.some(isEdit) || uses.some(({ tool }) => isEdit(tool))) return undefined;

  return {
    reason: `${program} was denied permission to edit. Grant that in its command line.`,
    isSetupFault: true,
  };
}
