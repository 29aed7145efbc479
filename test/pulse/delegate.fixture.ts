import { join } from 'node:path';
import { openBacklog } from '../../src/app/work/backlog.js';
import { locateProject } from '../../src/system/locate.js';
import { temporaryFolder, writeFiles } from '../support/folders.js';
import { BACKLOG, commit, git } from './team.fixture.js';

export function tableOf(items) {
  const rows = items.map(
    ({ id, title, files = [], dependsOn = [] }) => `| ${id} | ${title} | Ready | ${files} | ${dependsOn} |\n`,
  );
  return {
    [BACKLOG]: `| ID | Title | Status | Files | Depends on |\n|---|---|---|---|---|\n${rows.join('')}`,
  };
}

/** Two clones of one remote under one git user name, each with the backlog that `work` would open there. */
export async function twoClones(files = {}) {
  const home = temporaryFolder();
  const [remote, here, there] = ['remote.git', 'here', 'there'].map((name) => join(home, name));
  const identity = ['-c', 'user.name=ana', '-c', 'user.email=ana@example.com'];
  const clock = { aheadMs: 0 };
  let changes = 0;

  git(home, 'init', '-q', '--bare', '-b', 'main', remote);
  git(home, 'clone', '-q', ...identity, remote, here);
  git(here, 'symbolic-ref', 'HEAD', 'refs/heads/main');
  commit(here, 'Start', { 'formicary.yaml': '{}\n', ...files });
  git(here, 'push', '-q', 'origin', 'main');
  git(home, 'clone', '-q', ...identity, remote, there);

  const open = (folder) => openBacklog(locateProject(folder), { now: () => Date.now() + clock.aheadMs });

  /** Pushes our main, lets the other clone fetch it, and gives its tip. */
  function publish() {
    git(here, 'push', '-q', 'origin', 'main');
    git(there, 'fetch', '-q');
    return git(here, 'rev-parse', 'HEAD');
  }

  /** A new branch from main with one commit for each set of files. */
  function deliver(
    id,
    steps = [{ [`src/${id}.js`]: `change ${++changes}\n` }],
    trailer = `Pulse-Item: ${id}`,
  ) {
    const [branch, base] = [`formicary/${id}`, git(here, 'rev-parse', 'main')];
    git(here, 'switch', '-qC', branch);
    for (const step of steps) {
      writeFiles(here, step);
      git(here, 'add', ...Object.keys(step));
      git(here, 'commit', '-qm', `${id}: Work on it\n\n${trailer}`);
    }
    git(here, 'switch', '-q', 'main');
    return { branch, base, commit: git(here, 'rev-parse', branch) };
  }

  return { remote, here, there, ours: await open(here), theirs: await open(there), clock, publish, deliver };
}
