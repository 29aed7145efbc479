import { join, relative } from 'node:path';
import { Option } from 'commander';
import { counted } from '../../base/phrases.js';
import type { CheckResult } from '../../pulse/check/check.js';
import type { Finding } from '../../pulse/check/finding.js';
import type { Define } from '../command.js';
import { answerNo } from '../output.js';
import { common, type Options, onCommand, openFresh, show } from './session.js';
import { placed } from './wording.js';

interface CheckFlags extends Options {
  annotations?: boolean;
  fitness: boolean;
  saveBaseline?: boolean;
}

export const define: Define = (command) => {
  common(command, 'check', 'check --save-baseline')
    .addOption(new Option('--annotations', 'print findings as GitHub Actions annotations').conflicts('json'))
    .option('--no-fitness', "do not run the team's fitness functions")
    .option('--save-baseline', "accept today's errors, so that only new ones fail")
    .action(async (options: CheckFlags) => {
      const { fitness, saveBaseline, annotations } = options;
      const pulse = await openFresh(options);
      const result = await pulse.check({ fitness, saveBaseline, onCommand });

      const worded = (finding: Finding) =>
        annotations ? annotation(finding, pulse.root) : describe(finding);
      show(options, result, ({ findings }) => [...findings.map(worded), summary(result)].join('\n'));
      if (!result.ok) answerNo();
    });
};

function describe(finding: Finding): string {
  return placed(
    finding,
    `${finding.severity}: ${finding.message.replaceAll('\n', '\n  | ')} [${finding.rule}]`,
  );
}

function annotation({ severity, rule, message, file, line }: Finding, root: string): string {
  const escaped = (text: string, special: RegExp) => text.replace(special, encodeURIComponent);
  const path = file && relative(process.env.GITHUB_WORKSPACE ?? '.', join(root, file));
  const properties = [path && `file=${escaped(path, /[%\r\n:,]/g)}`, line && `line=${line}`, `title=${rule}`];

  return `::${severity} ${properties.filter(Boolean).join(',')}::${escaped(message, /[%\r\n]/g)}`;
}

function summary({ findings, baselined }: CheckResult): string {
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const counts = `${counted(errors, 'error')}, ${counted(findings.length - errors, 'warning')}`;

  return `${findings.length ? counts : 'The tree holds together'}${baselined ? `; ${baselined} in the baseline` : ''}.`;
}
