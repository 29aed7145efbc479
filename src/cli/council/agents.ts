import { kindOf } from '../../agents/settings.js';
import { readSettings } from '../../app/settings.js';
import { withRecords } from '../../app/stores.js';
import { dollars } from '../../base/phrases.js';
import { minuteOf } from '../../base/time.js';
import type { Reputation } from '../../council/ledger/ledger.js';
import { sameName } from '../../council/names.js';
import { type Define, examples, jsonOption } from '../command.js';
import { inert, note, report, table } from '../output.js';
import { configOption, type ProjectOptions, projectFor } from './project.js';

interface Listed {
  id: string;
  /** `former`: it has a record, and the settings no longer name it. */
  kind: 'a2a' | 'acp' | 'command' | 'model' | 'former';
  skills: string[];
  overall: Reputation;
  byCapability: Reputation[];
}

export const define: Define = (command) => {
  examples(command, 'formicary agents')
    .addOption(configOption())
    .addOption(jsonOption())
    .action((options: ProjectOptions) => {
      const project = projectFor(options);
      const configured = readSettings(project).agents.map((settings) => {
        return { id: settings.id, skills: settings.skills ?? [], kind: kindOf(settings) };
      });

      return withRecords(project, async (records) => {
        const views = await records.reputations();
        const former = views
          .filter(({ agent, capability }) => !capability && !configured.some(({ id }) => sameName(id, agent)))
          .map(({ agent }) => ({ id: agent, skills: [], kind: 'former' as const }));

        const agents: Listed[] = [];
        for (const agent of [...configured, ...former]) {
          const byCapability = views.filter((view) => view.capability && sameName(view.agent, agent.id));
          agents.push({ ...agent, overall: await records.reputation(agent.id), byCapability });
        }

        report(options, agents, describe);
        for (const { id, overall } of agents) {
          if (overall.restsUntil)
            note(inert(`${id} rests until ${minuteOf(overall.restsUntil)}, as its provider refused it.`));
        }
        for (const capability of await records.rulesToReview()) {
          note(inert(`Dissenters on ${capability} have been right three times or more. Review its rules.`));
        }
      });
    });
};

function describe(agents: Listed[]): string {
  const rows = agents.flatMap(({ id, kind, overall, byCapability }) => {
    const views = byCapability.length === 1 ? byCapability : [overall, ...byCapability];
    return views.map((view, index) => [...(index === 0 ? [id, kind] : ['', '']), ...figures(view)]);
  });
  return table(
    ['agent', 'kind', 'capability', 'score', 'accepted', 'calibration', 'brier', 'mean cost'],
    rows,
  );
}

function figures({
  capability,
  score,
  successes,
  attempts,
  calibration,
  brier,
  meanCostUsd,
}: Reputation): string[] {
  return [
    capability ?? 'all',
    score.toFixed(2),
    `${successes} of ${attempts}`,
    calibration?.toFixed(2) ?? '-',
    brier?.toFixed(2) ?? '-',
    meanCostUsd === undefined ? '-' : dollars(meanCostUsd),
  ];
}
