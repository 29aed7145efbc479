import type { DailyStatus } from '../../pulse/rhythm/digest.js';
import type { Define } from '../command.js';
import { common, type Options, open, openFresh, postable, posterFor, show } from './session.js';
import { describeStatus } from './wording.js';

export const define: Define = (command) => {
  postable(
    common(command, 'status --done "Photo upload" --next "Reminders" --blocked "No mail server"'),
    'status',
  )
    .option('--done <text>', 'what you finished')
    .option('--next <text>', 'what you do next')
    .option('--blocked <text>', 'what is in your way')
    .action(async (options: Options & Partial<DailyStatus>) => {
      const { done, next, blocked } = options;
      const isAsking = [done, next, blocked].every((part) => part === undefined);
      if (isAsking) return showStatuses(options);

      const pulse = await open(options);
      const post = posterFor(pulse, options, 'status');
      const status = await pulse.status({ done, next, blocked });

      show(options, status, describeStatus);
      await post(describeStatus(status));
    });
};

async function showStatuses(options: Options): Promise<void> {
  const { statuses } = await (await openFresh(options)).digest();
  show(
    options,
    statuses,
    () =>
      statuses.map(describeStatus).join('\n') ||
      'No status in the last day. Post yours with --done, --next and --blocked.',
  );
}
