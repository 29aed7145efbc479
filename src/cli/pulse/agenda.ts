import { Argument } from 'commander';
import { type Agenda, MEETINGS, type Meeting } from '../../pulse/rhythm/agenda.js';
import type { Define } from '../command.js';
import { common, type Options, openFresh, postable, posterFor, show } from './session.js';
import { section } from './wording.js';

export const define: Define = (command) => {
  postable(common(command, 'agenda sync'), 'direction')
    .addArgument(new Argument('<meeting>', 'twice a week, every two weeks, or monthly').choices(MEETINGS))
    .action(async (meeting: Meeting, options: Options) => {
      const pulse = await openFresh(options);
      const post = posterFor(pulse, options, 'direction');
      const agenda = await pulse.agenda(meeting);

      show(options, agenda, describe);
      await post(describe(agenda));
    });
};

function describe({ meeting, minutes, hats, topics }: Agenda): string {
  return [
    `Agenda: ${meeting}, ${minutes} minutes`,
    ...topics.flatMap((topic) =>
      section(`${topic.title} (${topic.minutes} min)`, topic.points.length ? topic.points : ['Nothing']),
    ),
    ...section(
      'Hats',
      hats.map(({ hat, wearer }) => `${hat}: ${wearer}`),
    ),
  ].join('\n\n');
}
