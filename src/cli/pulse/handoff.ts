import { Argument } from 'commander';
import type { HandoffOptions, HandoffResult } from '../../pulse/gates/gate.js';
import { PHASES, type Phase } from '../../pulse/settings.js';
import type { Define } from '../command.js';
import { answerNo } from '../output.js';
import { common, type Options, onCommand, openFresh, prepareCopy, show, startPhase } from './session.js';
import { describeGate } from './wording.js';

export const define: Define = (command) => {
  common(command, 'handoff coding --note "The retry lives in the mail queue"')
    .addArgument(new Argument('<phase>', 'the phase that ends').choices(PHASES))
    .option('--item <id>', 'the item that moves on (default for coding and testing: your claim)')
    .option('--note <text>', 'what the next phase must know')
    .option('--skip <reason>', 'cross without the gate; the log keeps the reason')
    .action(async (phase: Phase, options: Options & HandoffOptions) => {
      const { item, note, skip } = options;
      const pulse = await openFresh(options);
      if (!skip) await startPhase(pulse, phase);

      const result = await pulse.handoff(phase, { item, note, skip, onCommand, prepareCopy });

      show(options, result, describe);
      if (result.kind === 'stopped') answerNo();
    });
};

function describe(result: HandoffResult): string {
  if (result.kind === 'stopped') return `${describeGate(result.gate)} Nothing was logged.`;

  const { phase, next, item, skipped } = result;
  const crossing = `Logged: ${phase}${next ? ` → ${next}` : ''}${item ? ` for ${item}` : ''}.`;
  return skipped.length ? `${crossing} Skipped phases: ${skipped.join(', ')}.` : crossing;
}
