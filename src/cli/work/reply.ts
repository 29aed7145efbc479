import { operations } from '../../app/work/operations.js';
import { validate } from '../../base/validate.js';
import { type Define, examples, jsonOption } from '../command.js';
import { inert, report } from '../output.js';
import { carryOut } from './carry-out.js';
import { hasLimit, inSession, type Limits, takesLimits } from './session.js';

export const define: Define = (command) => {
  examples(command, 'formicary reply TASK-001 "Keep both spellings" --max-usd 2')
    .argument('<id>', 'the item')
    .argument('<text>', 'your answer, or what to change');

  takesLimits(command)
    .addOption(jsonOption())
    .action((id: string, text: string, options: Limits & { json?: boolean }) =>
      inSession(options, async (session) => {
        const { reply } = operations;
        const item = await reply.run(
          session.work,
          validate(reply.input, { id, text }, 'the reply'),
          session.caller,
        );
        if (hasLimit(options)) return carryOut(session, { ...options, only: item.id });

        report(options, item, () =>
          inert(
            `The reply is stored. A watcher carries it out, or else: formicary work ${item.id} --max-usd <amount>`,
          ),
        );
      }),
    );
};
