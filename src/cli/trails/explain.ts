import { counted, percent } from '../../base/phrases.js';
import { describeStop } from '../../trails/control/describe-stop.js';
import type { Explanation } from '../../trails/control/explain.js';
import { type Define, examples } from '../command.js';
import { inert, report, table } from '../output.js';
import { explanationOf, type QuestionOptions, takingQuestion } from './question.js';
import { arrows, describePin } from './wording.js';

export const define: Define = (command) => {
  examples(command, 'formicary trails explain "fix the failing login test" --after Grep,Read');

  takingQuestion(command).action(async (words: string[], options: QuestionOptions) => {
    report(options, await explanationOf(words, options), describe);
  });
};

function describe(explanation: Explanation): string {
  const { advice, steps, pin, candidates, similar, failing, replaced } = explanation;
  const stop = describeStop(explanation);

  const findings = [
    ...(advice.hint ? [advice.hint, `The route stops because ${stop}`] : [`No hint: ${stop}`]),
    ...(pin ? [`Pin ${describePin(pin)}`] : []),
    ...replaced.map(({ id, by }) => `${by} has taken the place of ${id}.`),
    ...failing.map(({ id, failures, broke }) => {
      return `${id} ${broke ? 'failed on' : 'was part of'} ${counted(failures, broke ? 'task' : 'abandoned task')} in a row.`;
    }),
  ];

  const tables = [
    tableOf(
      ['Step', 'Confidence', 'Similar tasks'],
      pin ? [] : steps.map((step) => [step.id, percent(step.confidence), step.tasks]),
    ),
    tableOf(
      ['Next call', 'Probability', 'Strongest factors'],
      candidates.map(({ id, probability, factors }) => [id, percent(probability), describeFactors(factors)]),
    ),
    tableOf(
      ['Nearness', 'Runs', 'What worked on the nearest tasks'],
      similar.map(({ similarity, runs, route }) => [similarity.toFixed(2), runs, arrows(route)]),
    ),
  ];
  return [inert(findings.join('\n')), ...tables.flat()].join('\n\n');
}

function tableOf(header: string[], rows: (string | number)[][]): string[] {
  return rows.length ? [table(header, rows)] : [];
}

function describeFactors(factors: Explanation['candidates'][number]['factors']): string {
  return factors
    .slice(0, 3)
    .map(({ signal, factor }) => `${signal} ×${Number(factor.toPrecision(2))}`)
    .join(', ');
}
