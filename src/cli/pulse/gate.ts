import { Argument } from 'commander';
import { PHASES, type Phase } from '../../pulse/settings.js';
import type { Define } from '../command.js';
import { answerNo } from '../output.js';
import { common, type Options, onCommand, openFresh, prepareCopy, show, startPhase } from './session.js';
import { describeGate } from './wording.js';

export const define: Define = (command) => {
  common(command, 'gate coding --item FEATURE-001-002', 'gate analysis --sign')
    .addArgument(new Argument('<phase>', 'the phase whose gate it is').choices(PHASES))
    .option('--item <id>', 'the item at the gate (default for coding and testing: your claim)')
    .option('--sign', 'sign it as a person, if all else holds')
    .action(async (phase: Phase, options: Options & { item?: string; sign?: boolean }) => {
      const pulse = await openFresh(options);
      await startPhase(pulse, phase);

      const asked = { item: options.item, onCommand, prepareCopy };
      const gate = await (options.sign ? pulse.sign(phase, asked) : pulse.gate(phase, asked));

      show(options, gate, describeGate);
      if (!gate.ok) answerNo();
    });
};
