import { type Define, examples, jsonOption } from '../command.js';
import { report } from '../output.js';
import { withTrails } from './session.js';

/** Serves both `pause` and `resume`. */
export const define: Define = (command) => {
  const paused = command.name() === 'pause';

  examples(command, `formicary trails ${command.name()}`)
    .addOption(jsonOption())
    .action(async (options: { json?: boolean }) => {
      await withTrails((trails) => (paused ? trails.pause() : trails.resume()), { creates: paused });

      report(options, { paused }, () =>
        paused
          ? 'Trails give no hints and learn nothing until "formicary trails resume".'
          : 'Trails are running.',
      );
    });
};
