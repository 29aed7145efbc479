import { counted } from '../../base/phrases.js';
import { minuteOf } from '../../base/time.js';
import type { Digest } from '../../pulse/rhythm/digest.js';
import type { Item } from '../../pulse/work/board.js';
import { describeHalt } from '../../pulse/work/reports.js';
import { type Define, numberIn } from '../command.js';
import { common, type Options, openFresh, postable, posterFor, show } from './session.js';
import { describeStatus, section } from './wording.js';

const SHOWN_COMMITS = 15;

export const define: Define = (command) => {
  postable(common(command, 'digest --days 3 --post'), 'status')
    .option('--days <days>', 'how far to look back (default: 1)', numberIn(0))
    .action(async (options: Options & { days?: number }) => {
      const pulse = await openFresh(options);
      const post = posterFor(pulse, options, 'status');
      const digest = await pulse.digest({ days: options.days });

      show(options, digest, describe);
      await post(describe(digest));
    });
};

function describe(digest: Digest): string {
  const { statuses, commits } = digest;
  const named = ({ id, title, claim }: Item) => `${id} ${title}${claim ? ` (${claim.by})` : ''}`;
  const blockers = statuses.flatMap(({ by, blocked }) => (blocked ? [`${by}: ${blocked}`] : []));

  const sections = [
    ...section('Blocked', [
      ...blockers,
      ...digest.blocked.map((item) =>
        item.halt ? `${item.id} ${item.title}, ${describeHalt(item.halt)}` : named(item),
      ),
    ]),
    ...section(
      'In review',
      digest.inReview.map((item) => named(item) + (item.overdue ? ' (overdue)' : '')),
    ),
    ...section('Finished', digest.finished.map(named)),
    ...section('In progress', digest.inProgress.map(named)),
    ...section('Statuses', [
      ...statuses.map(describeStatus),
      ...digest.silent.map((name) => `${name}, none posted`),
    ]),
    ...section(
      `${counted(commits.length, 'commit')} on main`,
      commits.slice(0, SHOWN_COMMITS).map(({ subject, author }) => `${subject} (${author})`),
    ),
    ...section(
      'Ideas to decide',
      digest.ideas.map(({ id, text }) => `${id} ${text}`),
    ),
  ];
  return [
    `Digest since ${minuteOf(digest.since)}`,
    ...(sections.length ? sections : ['Nothing happened.']),
  ].join('\n\n');
}
