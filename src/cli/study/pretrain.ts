import { FormicaryError } from '../../base/errors.js';
import { parseJson, readLines } from '../../study/json-lines.js';
import { attemptedSchema, type Pretrained, pretrain } from '../../study/pretrain.js';
import { runToEnd } from '../../system/process-group.js';
import { type Define, examples, numberIn, wholeNumberIn } from '../command.js';
import { answerNo, note, oneLine, report, table } from '../output.js';
import { type CommonOptions, withCommonOptions, withTrails } from '../trails/session.js';

interface Options extends CommonOptions {
  attempts?: number;
  parallel?: number;
  timeout: number;
}

export const define: Define = (command) => {
  examples(command, 'formicary trails pretrain tasks.txt --attempts 8 -- node run-agent.js');

  withCommonOptions(command)
    .argument('<tasks>', 'a file with one task a line; the exit code is 1 if no route is pinned')
    .argument(
      '<runner...>',
      'reads {task, attempt} as JSON, and prints {calls, outcome, tokens} as its last line; it must keep parallel attempts apart',
    )
    .option('--attempts <count>', 'for each task (default: 8)', wholeNumberIn(2, 1000))
    .option('--parallel <count>', 'attempts at once (default: 4)', wholeNumberIn(1))
    .option('--timeout <seconds>', 'for one attempt', numberIn(1, 86_400), 900)
    .action(async (file: string, runner: string[], options: Options) => {
      const { scope, attempts, parallel, timeout } = options;
      const tasks = readLines(file).map(({ text }) => text);
      if (tasks.length === 0)
        throw new FormicaryError('invalid_input', `${file} has no tasks.`, 'Write one a line.');

      const attempt = (job: object) => runOnce(runner, job, timeout);
      const results = await withTrails(
        (trails) => pretrain(trails, { tasks, attempt, attempts, parallel, scope }),
        {
          creates: true,
        },
      );

      for (const warning of results.flatMap(({ warnings }) => warnings)) note(oneLine(warning, 300));
      report(options, results, describe);
      if (results.every(({ pin }) => pin === undefined)) answerNo();
    });
};

async function runOnce(runner: readonly string[], job: object, seconds: number) {
  const signal = AbortSignal.timeout(Math.round(seconds * 1000));
  const ended = await runToEnd(runner, { input: JSON.stringify(job), signal });

  if (ended.kind === 'not_started') throw new Error(ended.reason);
  if (ended.code !== 0)
    throw new Error(`the runner ended with ${ended.code ?? ended.signal}. ${lastLine(ended.stderr)}`);
  return parseJson(lastLine(ended.stdout), attemptedSchema, "the runner's last line");
}

function lastLine(text: string): string {
  return text.trim().split('\n').at(-1) ?? '';
}

function describe(results: readonly Pretrained[]): string {
  const rows = results.map(({ task, accepted, agreeing, route, pin }) => {
    return [oneLine(task, 50), accepted, agreeing, pin === undefined ? 'no' : 'yes', route.join(' → ')];
  });
  return table(['Task', 'Accepted', 'Agreeing', 'Pinned', 'Commonest route'], rows);
}
