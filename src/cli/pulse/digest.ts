import { type TeamDigest, teamDigest } from '../../app/digest.js';
import { because, counted, dollars } from '../../base/phrases.js';
import { minuteOf } from '../../base/time.js';
import type { Item } from '../../pulse/work/item.js';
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
      const digest = await teamDigest(pulse, { days: options.days });

      show(options, digest, describe);
      await post(describe(digest));
    });
};

function describe(digest: TeamDigest): string {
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
    ...section("Agents' work in this clone", digest.work.map(describeWork)),
    ...section('Statuses', [
      ...statuses.map(describeStatus),
      ...digest.silent.map((name) => `${name}, none posted`),
    ]),
    ...section(
      `${counted(commits.length, 'commit')} on main`,
      commits.slice(0, SHOWN_COMMITS).map(({ subject, author }) => `${subject} (${author})`),
    ),
    ...section(
      'Decided',
      digest.decisions.map(({ id, text, verdict, by, reason }) =>
        because(`${id} ${text}, ${verdict} by ${by}`, reason),
      ),
    ),
    ...section(
      'Signed',
      digest.signatures.map(({ phase, item, by }) => `${phase}${item ? ` for ${item}` : ''}, by ${by}`),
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

function describeWork({ id, title, state, agents, spentUsd }: TeamDigest['work'][number]): string {
  const cost = spentUsd === undefined ? [] : [dollars(spentUsd)];
  return `${id} ${title}: ${[state, ...agents, ...cost].join(', ')}`;
}
