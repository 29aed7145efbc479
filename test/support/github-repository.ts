import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { connection } from './github-graphql.js';

export const HOST = 'github.localhost';

const GIT_ENVIRONMENT = {
  PATH: process.env.PATH,
  GIT_AUTHOR_NAME: 'GitHub',
  GIT_AUTHOR_EMAIL: 'noreply@example.com',
  GIT_COMMITTER_NAME: 'GitHub',
  GIT_COMMITTER_EMAIL: 'noreply@example.com',
};

/** GraphQL names a bot without the ending that REST gives it. */
function actor(login) {
  const isBot = login.endsWith('[bot]');
  return { __typename: isBot ? 'Bot' : 'User', id: login, login: login.replace('[bot]', '') };
}

/** A repository on the stand-in for GitHub. Its commits are in a real bare repository, and merges really happen. */
export class Repository {
  pullRequests = [];
  issues = [];
  forks = [];
  /** By login. Everyone else may read. */
  permissions = { me: 'write', maintainer: 'write', reader: 'read' };
  settings = { mergeCommitAllowed: true, squashMergeAllowed: true, rebaseMergeAllowed: false };
  /** Rules of the default branch. */
  rules = { mergeQueue: false, linearHistory: false };
  /** Check runs and commit statuses, by commit. */
  checks = {};
  #ticks = 0;

  constructor(top, fullName, parent) {
    [this.owner, this.name] = fullName.split('/');
    this.fullName = fullName;
    this.parent = parent;
    this.url = `http://${HOST}/${fullName}`;
    this.remote = `git@${HOST}:${fullName}.git`;
    this.folder = `${top}/${fullName}.git`;

    mkdirSync(this.folder, { recursive: true });
    this.git('init', '--quiet', '--bare', '--initial-branch=main');
    parent?.forks.push(this);
    if (parent) this.git('fetch', '--quiet', parent.folder, 'main:main');
  }

  git(...args) {
    const options = { cwd: this.folder, env: GIT_ENVIRONMENT, encoding: 'utf8', stdio: 'pipe' };
    return execFileSync('git', args, options).trim();
  }

  headOf(branch) {
    return this.git('for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`) || undefined;
  }

  mayPush(login) {
    return ['write', 'admin'].includes(this.permissions[login]);
  }

  /** A second later each time. */
  now() {
    return new Date(Date.UTC(2026, 0, 1, 0, 0, ++this.#ticks)).toISOString().replace('.000', '');
  }

  pullRequest({ url }) {
    return this.pullRequests.find((pullRequest) => pullRequest.url === url);
  }

  /** `from` is the repository that has the branch. */
  open({ from = this, branch, base, title, body }) {
    if (!from.headOf(branch) || !this.headOf(base)) throw new Error('Head and base ref must be branches');
    if (this.pullRequests.some((one) => one.state === 'OPEN' && one.from === from && one.branch === branch)) {
      throw new Error(`A pull request already exists for ${from.owner}:${branch}.`);
    }

    const pullRequest = { ...this.#numbered('pull'), from, branch, base, title, body };
    this.pullRequests.push({ ...pullRequest, comments: [], reviews: [], lineComments: [] });
    return this.pullRequests.at(-1);
  }

  comment(which, body, by = 'maintainer', more = {}) {
    this.pullRequest(which).comments.push({ ...this.#written(body, by), createdAt: this.now(), ...more });
  }

  /** `lines` are `{ path, line, body }`. */
  review(which, { body = '', by = 'maintainer', state = 'COMMENTED', lines = [] }) {
    const { reviews, lineComments } = this.pullRequest(which);
    const authorCanPushToRepository = this.mayPush(by);
    reviews.push({ ...this.#written(body, by), state, submittedAt: this.now(), authorCanPushToRepository });

    for (const line of lines) {
      const user = { login: by, type: actor(by).__typename };
      const author_association = this.#association(by);
      lineComments.push({
        id: lineComments.length + 1,
        user,
        author_association,
        created_at: this.now(),
        ...line,
      });
    }
  }

  /** Reports on the pull request's head: a job of Actions with `log`, a commit status with `description`, or a check run. */
  check(which, name, { conclusion = 'FAILURE', log, description, summary } = {}) {
    const { from, branch } = this.pullRequest(which);
    const head = from.headOf(branch);
    const startedAt = this.now();
    const job = this.#ticks;

    const status = { __typename: 'StatusContext', context: name, state: conclusion, description };
    const run = { __typename: 'CheckRun', name, status: 'COMPLETED', conclusion, output: { summary } };
    const inActions = log && {
      job,
      log,
      detailsUrl: `${this.url}/actions/runs/1/job/${job}`,
      checkSuite: { workflowRun: { workflow: { name: 'CI' } } },
    };
    const result = description ? { ...status, createdAt: startedAt } : { ...run, startedAt, ...inActions };
    this.checks[head] = [...(this.checks[head] ?? []), result];
  }

  goRed(which, name = 'test') {
    this.check(which, name);
  }

  merge(which, by = 'maintainer', method = 'MERGE') {
    const pullRequest = this.pullRequest(which);
    const { from, branch, base, title, number } = pullRequest;
    if (pullRequest.state !== 'OPEN') throw new Error('Pull Request is not mergeable');

    const isAllowed = { MERGE: this.settings.mergeCommitAllowed, SQUASH: this.settings.squashMergeAllowed };
    if (!isAllowed[method] || (method === 'MERGE' && this.rules.linearHistory)) {
      throw new Error(
        `${method === 'MERGE' ? 'Merge commits' : 'Such merges'} are not allowed on this repository.`,
      );
    }

    const head = from.headOf(branch);
    this.git('fetch', '--quiet', from.folder, `+${branch}:refs/pull/${number}/head`);
    const tree = this.git('merge-tree', '--write-tree', base, head);
    const parents = method === 'MERGE' ? ['-p', base, '-p', head] : ['-p', base];
    const commit = this.git('commit-tree', tree, ...parents, '-m', `${title} (#${number})`);

    this.git('update-ref', `refs/heads/${base}`, commit);
    Object.assign(pullRequest, { state: 'MERGED', head, mergeCommit: { oid: commit }, mergedBy: actor(by) });

    const closes = base === 'main' ? pullRequest.body.match(/^Closes \S+/gm) : [];
    for (const issue of this.issues) {
      if (closes?.includes(`Closes ${issue.url}`)) issue.state = 'CLOSED';
    }
    return commit;
  }

  /** How many commits of the parent's branch this fork lacks. */
  behindBy(branch) {
    this.git('fetch', '--quiet', this.parent.folder, `+${branch}:refs/upstream`);
    return Number(this.git('rev-list', '--count', `${branch}..refs/upstream`));
  }

  /** Only as a fast-forward. */
  sync(branch) {
    this.git('fetch', '--quiet', this.parent.folder, `${branch}:${branch}`);
    return { merge_type: 'fast-forward', base_branch: `${this.parent.owner}:${branch}` };
  }

  close(which) {
    const pullRequest = this.pullRequest(which);
    Object.assign(pullRequest, { state: 'CLOSED', head: pullRequest.from.headOf(pullRequest.branch) });
  }

  issue(title, { body = '', by = 'stranger', ...more } = {}) {
    this.issues.push({ ...this.#numbered('issues'), title, body, by, labels: [], events: [], ...more });
    return this.issues.at(-1);
  }

  label(issue, name, by = 'maintainer') {
    issue.labels = [...new Set([...issue.labels, name])];
    issue.events.push({ event: 'labeled', label: { name }, actor: { login: by }, created_at: this.now() });
  }

  edit(issue, body, by = issue.by) {
    Object.assign(issue, { body, lastEditedAt: this.now(), editor: actor(by) });
  }

  /** As GraphQL shows it. */
  get node() {
    const pullRequests = ({ states, headRefName, ...page }) => {
      const isAsked = ({ state, branch }) => (!states || states.includes(state)) && branch === headRefName;
      return connection(this.pullRequests.filter(isAsked).map((one) => this.nodeOf(one)))(page);
    };

    const issues = this.issueNodes();

    return {
      __typename: 'Repository',
      id: this.fullName,
      name: this.name,
      owner: actor(this.owner),
      url: this.url,
      isFork: Boolean(this.parent),
      parent: () => this.parent?.node,
      defaultBranchRef: { name: 'main' },
      viewerPermission: this.mayPush('me') ? 'WRITE' : 'READ',
      viewerDefaultMergeMethod: 'MERGE',
      hasIssuesEnabled: true,
      ...this.settings,
      pullRequests,
      issues: connection(issues.toReversed()),
      issue: ({ number }) => issues.find((one) => one.number === number),
      pullRequest: ({ number }) => this.nodeOf(this.pullRequests.find((one) => one.number === number)),
    };
  }

  issueNodes(label) {
    return this.issues
      .filter(({ labels }) => !label || labels.includes(label))
      .map((issue) => ({
        ...issue,
        __typename: 'Issue',
        labels: connection(issue.labels.map((name) => ({ name }))),
        blockedBy: connection(issue.blockedBy ?? []),
      }));
  }

  nodeOf(pullRequest) {
    const oid = pullRequest.head ?? pullRequest.from.headOf(pullRequest.branch);
    const commit = { oid, statusCheckRollup: { contexts: connection(this.checks[oid] ?? []) } };

    return {
      ...pullRequest,
      __typename: 'PullRequest',
      headRefOid: oid,
      headRefName: pullRequest.branch,
      baseRefName: pullRequest.base,
      headRepositoryOwner: actor(pullRequest.from.owner),
      isCrossRepository: pullRequest.from !== this,
      mergeStateStatus: 'CLEAN',
      isMergeQueueEnabled: this.rules.mergeQueue,
      commits: connection([{ commit }]),
      comments: connection(pullRequest.comments),
      reviews: connection(pullRequest.reviews),
    };
  }

  #numbered(kind) {
    const number = this.pullRequests.length + this.issues.length + 1;
    const url = `${this.url}/${kind}/${number}`;
    return { id: url, url, number, state: 'OPEN' };
  }

  #written(body, by) {
    return { id: `C_${this.now()}`, body, author: actor(by), authorAssociation: this.#association(by) };
  }

  #association(login) {
    if (login === this.owner) return 'OWNER';
    return this.permissions[login] ? 'COLLABORATOR' : 'NONE';
  }
}
