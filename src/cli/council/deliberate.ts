import { openLoop } from '../../app/loop.js';
import type { Council } from '../../council/council.js';
import type { Decision } from '../../council/deliberation/decision.js';
import { answerNo, note, print } from '../output.js';
import { type ProjectOptions, projectFor } from './project.js';
import { userName } from './ruling.js';
import { endingText, eventLine, resultText } from './wording.js';

const EXIT_ON_SIGNAL = { SIGINT: 130, SIGTERM: 143, SIGHUP: 129 } as const;

/**
 * Opens the loop and shows its events on stderr while `work` runs. Ctrl-C cancels the tasks in hand, so
 * that no later run spends money on them; any other signal leaves them to be resumed.
 */
export async function withCouncil<Result>(
  options: ProjectOptions,
  work: (council: Council) => Promise<Result>,
): Promise<Result> {
  const loop = await openLoop(projectFor(options), {
    onEvent(event) {
      const line = eventLine(event, process.stderr);
      if (line) note(line);
    },
  });

  let stopping: Promise<never> | undefined;
  const stop = async (signal: keyof typeof EXIT_ON_SIGNAL): Promise<never> => {
    const cancelled = signal === 'SIGINT' ? loop.council.running() : [];
    await Promise.allSettled(
      cancelled.map((id) => loop.council.cancel(id, { by: userName(), note: 'Interrupted.' })),
    );
    await loop.close();
    process.exit(EXIT_ON_SIGNAL[signal]);
  };
  for (const signal of Object.keys(EXIT_ON_SIGNAL) as (keyof typeof EXIT_ON_SIGNAL)[]) {
    process.on(signal, () => {
      stopping ??= stop(signal);
    });
  }

  try {
    return await work(loop.council);
  } finally {
    await (stopping ?? loop.close());
  }
}

/** The result on stdout, the rest on stderr, and exit 1 unless it is committed. */
export function reportDecision(options: ProjectOptions, decision: Decision): void {
  const result = options.json ? JSON.stringify(decision, null, 2) : resultText(decision);

  note(`\n${endingText(decision, options)}\n`);
  if (result) print(result);
  if (decision.status !== 'committed') answerNo();
}
