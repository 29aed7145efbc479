/**
 * A stand-in for GitHub, for the real gh to talk to. It follows GitHub's API docs and the requests in gh's source.
 * gh is set to send every request to a Unix socket, and git's "SSH" runs its command in a folder, so nothing leaves the machine.
 */
import { once } from 'node:events';
import { existsSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished, vi } from 'vitest';
import { temporaryFolder, writeFiles } from './folders.js';
import { answerGraphql, connection } from './github-graphql.js';
import { HOST, Repository } from './github-repository.js';

const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, 'gh'));

/** The real gh, if this machine has one. */
export const gh = process.env.GH || onPath.find((path) => existsSync(path));

/** The account `me` is logged in. A second one, `old`, has expired. */
function homeFiles(home) {
  return {
    '.config/gh/config.yml': `version: "1"\nhttp_unix_socket: ${home}/api.sock\n`,
    '.config/gh/hosts.yml': `${HOST}:
  user: me
  oauth_token: made-up
  users: { me: { oauth_token: made-up }, old: { oauth_token: expired } }\n`,
    'bin/folder-ssh': `cd ${home}; for last; do :; done; eval "$last"\n`,
    '.gitconfig': `[user]\nname = Me\nemail = me@example.com
[core]\nsshCommand = sh ${home}/bin/folder-ssh\n[ssh]\nvariant = simple\n`,
  };
}

export async function startGithub() {
  const home = temporaryFolder();
  writeFiles(home, homeFiles(home));
  symlinkSync(gh, join(home, 'bin/gh'));

  const repositories = new Map();
  const github = {
    env: {
      HOME: home,
      PATH: join(home, 'bin') + delimiter + process.env.PATH,
      GH_NO_UPDATE_NOTIFIER: '1',
      GH_TELEMETRY: 'false',
    },
    /** The path of each request, and for GraphQL its query. */
    requests: [],
    /** Given each entry of `requests`. May answer in GitHub's place, with `{ status, body, headers }`. */
    intercept: (_request) => undefined,

    create(fullName, parent) {
      return repositories.set(fullName, new Repository(home, fullName, parent)).get(fullName);
    },

    /** Gives this process the environment, and nothing of the developer's, until the test ends. */
    enter() {
      for (const name of Object.keys(process.env)) {
        if (/^(GH|GITHUB|GIT|XDG|DBUS)_/.test(name)) vi.stubEnv(name, undefined);
      }
      for (const [name, value] of Object.entries(github.env)) vi.stubEnv(name, value);
      onTestFinished(() => vi.unstubAllEnvs());
    },
  };

  const server = createServer(async (request, response) => {
    const input = JSON.parse((await text(request)) || '{}');
    github.requests.push([request.url, input.query].filter(Boolean).join(' '));

    const answer = github.intercept(github.requests.at(-1)) ?? answerTo(request, input, repositories);
    const isText = typeof answer.body === 'string';
    const headers = { 'content-type': isText ? 'text/plain' : 'application/json', ...answer.headers };
    response.writeHead(answer.status ?? 200, headers).end(isText ? answer.body : JSON.stringify(answer.body));
  });
  await once(server.listen(join(home, 'api.sock')), 'listening');
  onTestFinished(() => void server.close());

  return github;
}

const refused = (status, message) => ({ status, body: { message } });

function answerTo({ url, headers }, input, repositories) {
  if (!headers.authorization?.endsWith('made-up')) return refused(401, 'Bad credentials');
  if (url === '/graphql') return { body: answerGraphql(input, graphqlRoot(repositories)) };

  const address = new URL(url, `http://api.${HOST}`);
  const [, fullName, path] = address.pathname.match(/^\/repos\/([^/]+\/[^/]+)\/(.*)/) ?? [];
  const repository = repositories.get(fullName);

  for (const [pattern, answer] of repository ? REST : []) {
    const match = path.match(pattern);
    if (match) return answer(repository, decodeURIComponent(match[1]), address) ?? refused(404, 'Not Found');
  }
  return refused(404, 'Not Found');
}

const REST = [
  [/^merge-upstream$/, (repository) => ({ body: repository.sync('main') })],
  [
    /^compare\/main\.\.\.(\w+):main$/,
    ({ forks }, login) => ({
      body: { behind_by: forks.find(({ owner }) => owner === login).behindBy('main') },
    }),
  ],
  [/^issues$/, (repository, _, address) => pageOf(restIssues(repository, address), address)],
  [
    /^issues\/(\d+)\/events$/,
    ({ issues }, number, address) =>
      pageOf(issues.find((one) => one.number === Number(number)).events, address),
  ],
  [/^branches\/(.+)/, (repository, name) => repository.headOf(name) && { body: { name } }],
  [
    /^collaborators\/(.+)\/permission$/,
    (repository, login) =>
      repository.mayPush('me')
        ? { body: { permission: repository.permissions[login] ?? 'read' } }
        : refused(403, 'Must have push access to view collaborator permission.'),
  ],
  [
    /^pulls\/(\d+)\/comments$/,
    ({ pullRequests }, number, address) =>
      pageOf(pullRequests.find((one) => one.number === Number(number)).lineComments, address),
  ],
  [
    /^actions\/jobs\/(\d+)\/logs$/,
    ({ checks }, id) => ({
      body: Object.values(checks)
        .flat()
        .find(({ job }) => job === Number(id)).log,
    }),
  ],
  [
    /^commits\/(\w+)\/check-runs$/,
    ({ checks }, commit, { searchParams }) => ({
      body: { check_runs: checks[commit].filter(({ name }) => name === searchParams.get('check_name')) },
    }),
  ],
  [
    /^commits\/(\w+)\/status$/,
    ({ checks }, commit) => ({ body: { statuses: checks[commit].filter(({ context }) => context) } }),
  ],
];

/** REST lists pull requests among the issues. */
function restIssues({ issues, pullRequests }, { searchParams }) {
  const label = searchParams.get('labels');

  return [...issues, ...pullRequests]
    .filter(({ labels }) => !label || labels?.includes(label))
    .map(({ number, title, body, url, state, stateReason, labels = [], branch }) => ({
      number,
      title,
      body: body || null,
      html_url: url,
      state: state.toLowerCase(),
      state_reason: stateReason?.toLowerCase() ?? null,
      labels: labels.map((name) => ({ name })),
      ...(branch && { pull_request: { html_url: url } }),
    }));
}

function pageOf(all, address) {
  const size = Math.min(100, Number(address.searchParams.get('per_page') ?? 30));
  const page = Number(address.searchParams.get('page') ?? 1);
  address.searchParams.set('page', page + 1);

  const headers = page * size < all.length ? { link: `<${address}>; rel="next"` } : {};
  return { body: all.slice((page - 1) * size, page * size), headers };
}

function graphqlRoot(repositories) {
  const homeOf = (id) => [...repositories.values()].find((one) => one.pullRequest({ url: id }));

  /** A mutation of the pull request that its input names. */
  const changing = (change) => {
    return ({ input }) => {
      const repository = homeOf(input.pullRequestId);
      const pullRequest = repository.pullRequest({ url: input.pullRequestId });
      if (input.expectedHeadOid && input.expectedHeadOid !== pullRequest.from.headOf(pullRequest.branch)) {
        throw new Error('Head branch was modified. Review and try the merge again.');
      }
      change(repository, pullRequest, input);
      return { pullRequest: repository.nodeOf(pullRequest) };
    };
  };

  return {
    viewer: { login: 'me' },
    // gh asks which fields exist, to tell old servers from new.
    __type: { fields: [{ name: 'isInMergeQueue' }] },
    node: ({ id }) => homeOf(id).nodeOf(homeOf(id).pullRequest({ url: id })),

    repository({ owner, name }) {
      const found = repositories.get(`${owner}/${name}`);
      if (!found) throw new Error(`Could not resolve to a Repository with the name '${owner}/${name}'.`);
      return found.node;
    },

    search({ query, ...page }) {
      const [, quoted, bare] = query.match(/label:(?:"(.*?)"|([^\s)]+))/);
      const found = repositories.get(query.match(/repo:(\S+)/)[1]).issueNodes(quoted ?? bare);
      return { ...connection(found)(page), issueCount: found.length };
    },

    createPullRequest({ input: { repositoryId, headRefName, baseRefName: base, title, body } }) {
      const repository = repositories.get(repositoryId);
      const [branch, owner = repository.owner] = headRefName.split(':').reverse();
      const from = repositories.get(`${owner}/${repository.name}`);
      return { pullRequest: repository.nodeOf(repository.open({ from, branch, base, title, body })) };
    },

    updatePullRequest: changing((_, pullRequest, { title, body, baseRefName }) => {
      pullRequest.title = title ?? pullRequest.title;
      pullRequest.body = body ?? pullRequest.body;
      pullRequest.base = baseRefName ?? pullRequest.base;
    }),
    mergePullRequest: changing((repository, which, input) =>
      repository.merge(which, 'me', input.mergeMethod),
    ),
    enablePullRequestAutoMerge: changing((_, which) => Object.assign(which, { isInMergeQueue: true })),
    closePullRequest: changing((repository, which) => repository.close(which)),
  };
}
