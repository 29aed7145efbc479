import { operations } from '../../app/work/operations.js';
import { type Define, examples, jsonOption } from '../command.js';
import { report } from '../output.js';
import { inSession } from './session.js';
import { statusText } from './wording.js';

export const define: Define = (command) => {
  examples(command, 'formicary status')
    .addOption(jsonOption())
    .action((options: { json?: boolean }) =>
      inSession(options, async ({ work, caller }) => {
        report(options, await operations.workStatus.run(work, { refresh: true }, caller), statusText);
      }),
    );
};
