import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { isInside, type Rule, rulesFor } from './confinement.js';

/** In the home folder. A coding host gets its own folder back when it is the program. */
const CREDENTIALS = `
  .ssh .gnupg .netrc .git-credentials .git-credential-cache .config/git/credentials .cache/git/credential
  .config/gh .config/hub .config/glab-cli .aws .azure .config/gcloud .kube .docker .config/containers/auth.json
  .terraform.d .vault-token .pgpass .pypirc .gem/credentials .cargo/credentials .cargo/credentials.toml
  .cache/huggingface/token .password-store .config/op .1password .local/share/keyrings
  .mozilla .config/google-chrome .config/chromium
  .bash_history .zsh_history .local/share/fish/fish_history
  .claude .claude.json .codex .gemini .local/share/opencode .config/github-copilot
  Library/Cookies Library/Safari`;

/** Whoever reaches one of these can have a program started outside. */
const SOCKETS = `
  /run/docker.sock /var/run/docker.sock /run/docker /run/containerd /run/podman /run/libvirt /run/dbus
  /run/systemd/private /run/snapd.socket /run/screen /run/WSL /var/snap/lxd /var/lib/incus`;

/** In the home folder. None holds a folder of PATH, or settings. */
const CACHES = `
  .npm .yarn/berry/cache .yarn/berry/metadata .yarn/berry/index .local/share/pnpm/store Library/pnpm/store
  .bun/install/cache .cargo/registry .cargo/git .cargo/.package-cache go/pkg .m2/repository
  .gradle/caches .gradle/wrapper .gradle/native .gradle/daemon .gradle/.tmp .ivy2 .nuget/packages .pub-cache/hosted
  .hex/packages .bundle/cache`;

/** In the folder of caches, the rest of which is scratch: shells and editors keep scripts there. */
const SHARED_CACHES = `
  pip uv pypoetry go-build yarn pnpm node node-gyp deno composer coursier ccache sccache zig bazel
  ms-playwright puppeteer Cypress`;

/** Caches that a first run would make, by the file that calls for them. A mount needs them to exist. */
const FIRST_CACHES = {
  'package.json': ['.npm/_npx'],
  'go.mod': ['go/pkg', '.cache/go-build'],
  'Cargo.toml': ['.cargo/registry', '.cargo/git'],
  'pom.xml': ['.m2/repository'],
};

/** What holds for every confined program: where it may keep caches, and what it may not see. */
export function usualRules(env: NodeJS.ProcessEnv = process.env): Rule[] {
  const home = homedir();
  const caches = env.XDG_CACHE_HOME || join(home, '.cache');
  const runtime = env.XDG_RUNTIME_DIR || `/run/user/${process.getuid?.()}`;
  const tools = (env.PATH ?? '').split(delimiter);

  const moved = [
    env.XDG_CONFIG_HOME && join(env.XDG_CONFIG_HOME, 'gh'),
    env.GEMINI_CLI_HOME && join(env.GEMINI_CLI_HOME, '.gemini'),
    ...[env.CLAUDE_CONFIG_DIR, env.CODEX_HOME],
    ...[env.GH_CONFIG_DIR, env.GNUPGHOME, env.AWS_SHARED_CREDENTIALS_FILE, env.DOCKER_CONFIG],
    ...[env.GOOGLE_APPLICATION_CREDENTIALS, env.SSH_AUTH_SOCK],
  ];
  const movedCaches = [
    env.CARGO_HOME && join(env.CARGO_HOME, 'registry'),
    env.CARGO_HOME && join(env.CARGO_HOME, 'git'),
    env.GOPATH && join(env.GOPATH, 'pkg'),
    ...[env.GOMODCACHE, env.GOCACHE, env.PIP_CACHE_DIR, env.UV_CACHE_DIR, env.YARN_CACHE_FOLDER],
    ...[env.npm_config_cache, env.NPM_CONFIG_CACHE],
  ];

  return [
    // First, since the home folder of a container may be /tmp.
    ...rulesFor('read', [home]),
    ...rulesFor('scratch', ['/tmp', '/var/tmp', resolve(tmpdir()), caches, join(home, 'Library/Caches')]),
    ...rulesFor('write', [...under(home, CACHES), ...under(caches, SHARED_CACHES), ...absolute(movedCaches)]),
    // `npx` runs what it finds here without checking it.
    ...rulesFor('scratch', [join(home, '.npm/_npx')]),
    ...rulesFor('hide', [...under(home, CREDENTIALS), ...under('/', SOCKETS), ...absolute(moved), runtime]),
    // Some version managers keep the shell's Node there.
    ...rulesFor(
      'read',
      tools.filter((folder) => isInside(folder, runtime)),
    ),
  ];
}

/** Makes the caches that the toolchain of the project at `root` would make on its first run. */
export function makeFirstCaches(root: string): void {
  const wanted = Object.entries(FIRST_CACHES).filter(([manifest]) => existsSync(join(root, manifest)));

  for (const cache of wanted.flatMap(([, folders]) => folders)) {
    try {
      mkdirSync(join(homedir(), cache), { recursive: true });
    } catch {
      // A home folder that cannot be written has no caches outside the sandbox either.
    }
  }
}

/** Whether a file of git's or a package manager's settings holds a password or a token. */
export function holdsLogIn(file: string): boolean {
  const logIn =
    /:\/\/[^\s/@]*:[^\s/@]+@|https?:\/\/[^\s/@]{20,}@|extraheader\s*=|(_auth|authToken|_password)\s*[=:]\s*(?!["']?\$)\S/i;
  return existsSync(file) && logIn.test(readFileSync(file, 'utf8'));
}

function under(folder: string, list: string): string[] {
  return (list.match(/\S+/g) ?? []).map((path) => join(folder, path));
}

function absolute(paths: readonly (string | undefined)[]): (string | undefined)[] {
  return paths.filter((path) => path?.startsWith('/'));
}
