import { Option } from 'commander';
import { PIN_MODES, type Pin } from '../../trails/inputs.js';
import { type Define, examples } from '../command.js';
import { report } from '../output.js';
import { type CommonOptions, withCommonOptions, withTrails } from './session.js';
import { describePin } from './wording.js';

export const define: Define = (command) => {
  examples(
    command,
    'formicary trails pin release test build publish --mode sequence --when "release a new version"',
  );

  withCommonOptions(command)
    .argument('<name>', 'a pin of the same name is replaced')
    .argument('<capabilities...>', 'registered ids')
    .requiredOption('--when <text>', 'the kind of task that it is for')
    .addOption(
      new Option('--mode <mode>', 'favour these, allow only these, or follow this order')
        .choices(PIN_MODES)
        .default('preferred'),
    )
    .action(
      async (
        name: string,
        capabilities: string[],
        options: CommonOptions & { when: string; mode: Pin['mode'] },
      ) => {
        const pin = { name, mode: options.mode, capabilities, whenToUse: options.when };

        await withTrails((trails) => trails.pin({ ...pin, scope: options.scope }));
        report(options, pin, () => `Pinned ${describePin(pin)}`);
      },
    );
};
