import { join } from 'node:path';
import { formicary } from '../support/command.js';
import { councilOf, task, worker } from '../support/council.js';
import { temporaryFolder } from '../support/folders.js';

const SETTINGS = 'agents: [{ id: a, command: [touch, ran] }]\npolicy: { quorum: { default: none } }\n';

/** A project whose council has sealed one task. Its agent leaves a file named `ran`. */
export async function projectWithTask() {
  const cwd = temporaryFolder({ 'formicary.yaml': SETTINGS });
  const file = (name) => join(cwd, '.formicary', name);

  const council = await councilOf([worker('a')], { path: file('council.db') });
  await council.submit(task('first'));
  await council.close();

  return { cwd, file, run: (...args) => formicary(args, { cwd }) };
}
