import { setTimeout as sleep } from 'node:timers/promises';
import { operations } from '../../app/work/operations.js';
import type { Transcript } from '../../app/work/shapes.js';
import { type Define, examples } from '../command.js';
import { inert, paint, print } from '../output.js';
import { inSession } from './session.js';

const POLL_MS = 250;

export const define: Define = (command) => {
  examples(command, 'formicary logs TASK-001 --follow')
    .argument('<id>', 'the item')
    .option('-f, --follow', 'go on for as long as the item runs')
    .option('--json', 'print each entry as a line of JSON')
    .action((id: string, options: { follow?: boolean; json?: boolean }) =>
      inSession(options, async ({ work, caller }) => {
        for (let after = 0; ; ) {
          const { entries, position, state } = await operations.workTranscript.run(
            work,
            { id, after },
            caller,
          );
          for (const entry of entries) print(options.json ? JSON.stringify(entry) : lineOf(entry));

          after = position;
          if (entries.length > 0) continue;
          if (!options.follow || state !== 'running') return;
          await sleep(POLL_MS, undefined, { signal: caller.signal });
        }
      }),
    );
};

function lineOf({ at, agent, kind, text }: Transcript['entries'][number]): string {
  const time = paint('dim', new Date(at).toTimeString().slice(0, 8));
  const body = inert(text).replaceAll('\n', '\n    ');

  if (kind === 'step') return `${time} ${paint('dim', body)}`;
  return `${time} ${paint('cyan', inert(agent ?? ''))} ${kind === 'tool' ? `→ ${body}` : body}`;
}
