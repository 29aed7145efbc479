import { join, relative } from 'node:path';
import { FormicaryError } from '../base/errors.js';
import type { PrepareCopy } from '../pulse/gates/gate.js';
import { pulseSettingsSchema } from '../pulse/settings.js';
import { Checkout } from '../system/checkout.js';
import { locateProject } from '../system/locate.js';
import { Preparer } from '../work/workspaces/preparer.js';
import { openSandbox } from './sandbox.js';
import { readSettings } from './settings.js';

/** An agent may have written the branch that a gate tests, so its copy is set up and confined as `work` would. */
export const prepareCopy: PrepareCopy = async ({
  original,
  top,
  root,
  signal = new AbortController().signal,
}) => {
  const project = locateProject(original);
  const settings = readSettings(project);
  const sandbox = await openSandbox(project, settings);

  const fault = await sandbox.probe();
  if (fault)
    throw new FormicaryError('no_sandbox', fault, 'Or check the branch out, and run the gate there.');

  const preparer = new Preparer({
    root: project.root,
    prefix: relative(top, root),
    setup: settings.work?.setup,
    copy: settings.work?.copy ?? [],
    seconds: (settings.pulse ?? pulseSettingsSchema.parse({})).commandSeconds,
    cacheFolder: `${top}.set-ups`,
    placeAt: sandbox.at,
    mask: (text) => sandbox.secrets.mask(text),
  });
  const gitDir = join(top, '.git');
  await preparer.prepare(new Checkout(gitDir, top, join(gitDir, 'index')), { mayShare: false, signal });

  return { ...sandbox.at(top), mask: (text) => sandbox.secrets.mask(text) };
};
