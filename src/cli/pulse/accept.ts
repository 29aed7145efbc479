import { Option } from 'commander';
import { FormicaryError } from '../../base/errors.js';
import type { Acceptance } from '../../pulse/filter/decide.js';
import type { Define } from '../command.js';
import { common, type Options, open, planningOptions, show } from './session.js';

export const define: Define = (command) => {
  planningOptions(
    common(
      command,
      'accept IDEA-001 --priority P1 --outcome OUT-1 --reason "Half of the readings are late"',
      'accept IDEA-004..009',
    ),
  )
    .argument('<ids...>', 'ideas, a range of them, or rows that someone typed into the backlog')
    .option('--reason <text>', 'why')
    .option('--title <title>', "the item's title (default: the idea's text)")
    .addOption(
      new Option(
        '--type <type>',
        'what it becomes (default: feature, or task if it has a whole text)',
      ).choices(['feature', 'epic', 'bug', 'task']),
    )
    .action(async (mentions: string[], options: Options & Acceptance) => {
      const { reason, title, type, priority, outcome, epic, dependsOn, files } = options;
      const pulse = await open(options);
      const ids = mentions.flatMap((mention) => (mention.includes('..') ? rangeOf(mention) : [mention]));
      const { accepted, confirmed } = await pulse.acceptAll(ids, {
        reason,
        title,
        type,
        priority,
        outcome,
        epic,
        dependsOn,
        files,
      });

      const lines = accepted.map(({ id, item }) => `${id} is accepted${item === id ? '' : ` as ${item}`}.`);
      show(options, { ...(ids.length === 1 ? accepted[0] : { accepted }), confirmed }, () =>
        lines.join('\n'),
      );
    });
};

/** `IDEA-004..009`, or `IDEA-004..IDEA-009`. */
function rangeOf(mention: string): string[] {
  const [, stem, first = '', last = ''] = /^([a-z]+-)(\d{1,6})\.\.(?:\1)?(\d{1,6})$/i.exec(mention) ?? [];
  if (!stem || Number(last) < Number(first)) {
    throw new FormicaryError('invalid_input', `${mention} is not a range.`, 'Write it as IDEA-004..009.');
  }

  const numbers = Array.from({ length: Number(last) - Number(first) + 1 }, (_, step) => Number(first) + step);
  return numbers.map((number) => stem + String(number).padStart(first.length, '0'));
}
