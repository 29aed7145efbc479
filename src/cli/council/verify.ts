import { existsSync, readFileSync, statSync } from 'node:fs';
import { withRecords } from '../../app/stores.js';
import { FormicaryError } from '../../base/errors.js';
import { counted } from '../../base/phrases.js';
import { minuteOf } from '../../base/time.js';
import type { Audit } from '../../council/evidence/audit.js';
import { verifyExport } from '../../council/evidence/formats.js';
import type { Verification } from '../../council/evidence/verify.js';
import type { Project } from '../../system/locate.js';
import { type Define, examples, jsonOption } from '../command.js';
import { answerNo, inert, report } from '../output.js';
import { configOption, type ProjectOptions, projectFor } from './project.js';
import { projectKey } from './trusted-key.js';

const MAX_BYTES = 256_000_000;

export const define: Define = (command) => {
  examples(command, 'formicary verify t-4f09c2a1b7', 'formicary verify evidence.json --key council.pem')
    .argument('[id-or-file]', 'a stored task or an export; without it, the whole chain')
    .option('--key <file>', "the trusted public key for an export (default: this project's)")
    .addOption(configOption())
    .addOption(jsonOption())
    .action(async (subject: string | undefined, options: ProjectOptions & { key?: string }) => {
      const result = await verify(projectFor(options), subject, options.key);

      report(options, result, (each) => inert(describe(each)));
      if (!result.ok) answerNo();
    });
};

async function verify(
  project: Project,
  subject: string | undefined,
  keyFile: string | undefined,
): Promise<Verification | Audit> {
  const isFile = subject !== undefined && existsSync(subject) && !statSync(subject).isDirectory();
  if (isFile) return verifyExport(readText(subject), keyFile ? readText(keyFile) : await projectKey(project));

  if (keyFile) {
    const cause = subject ? `${subject} is no file, and --key is for an export.` : '--key is for an export.';
    throw new FormicaryError('invalid_input', cause, 'Give the file that `formicary export` wrote.');
  }
  return withRecords<Verification | Audit>(project, (records) =>
    subject ? records.verify(subject) : records.audit(),
  );
}

function readText(file: string): string {
  if (statSync(file).size <= MAX_BYTES) return new TextDecoder().decode(readFileSync(file));
  throw new FormicaryError('too_large', `${file} is over 256 MB.`, 'Verify the stored task by its id.', {
    file,
  });
}

function describe(result: Verification | Audit): string {
  if (!result.ok) {
    return `Not verified${'taskId' in result && result.taskId ? `, in task ${result.taskId}` : ''}. ${result.problem}`;
  }
  if ('seals' in result) {
    const { seals, head } = result;
    return head
      ? `Verified: a chain of ${counted(seals, 'seal')}, ending in ${head}.`
      : 'Nothing is sealed yet.';
  }

  const { events, taskId, root, unsealed, prunedAt } = result;
  if (prunedAt !== undefined)
    return `Verified: the seals of task ${taskId}, under root ${root}. Its events were pruned at ${minuteOf(prunedAt)}.`;

  const rest = unsealed
    ? ` It is running again, and no seal covers its ${counted(unsealed, 'later event')}.`
    : '';
  return `Verified: ${events} events of task ${taskId}, under root ${root}.${rest}`;
}
