import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { homeOf, hosts } from '../hosts/hosts.js';
import { type Rule, rulesFor } from '../system/confinement/confinement.js';
import { namePattern } from '../system/environment.js';

/** What a coding host needs of the environment and of the home folder, and whose money it spends. */
export interface HostNeeds {
  /** How a command line or a preset names it. */
  names: RegExp;
  /** Its settings and its log-in. */
  variables: RegExp;
  /** Variables that have it billed by the token. */
  keys: string[];
  /** The subscription that it is logged in to, in words. */
  subscription(env: NodeJS.ProcessEnv): string | undefined;
  /** By the variable that has a cloud account pay. */
  clouds?: Record<string, string>;
  rules(): Rule[];
}

const claudeCode: HostNeeds = {
  names: /^claude(-code)?(-acp|-agent-acp)?$/,
  // Not the rest of CLAUDE_CODE_*, which would tie it to a session that started us.
  variables: namePattern(`
    ANTHROPIC_* CLAUDE_CONFIG_DIR CLAUDE_CODE_OAUTH_TOKEN CLAUDE_CODE_USE_* CLAUDE_CODE_SKIP_* CLAUDE_CODE_DISABLE_*
    CLAUDE_CODE_MAX_* CLAUDE_CODE_CLIENT_* CLAUDE_CODE_SUBAGENT_MODEL DISABLE_* MAX_THINKING_TOKENS API_TIMEOUT_MS
    BASH_*_TIMEOUT_MS CLOUD_ML_REGION AWS_REGION AWS_PROFILE AWS_BEARER_TOKEN_BEDROCK`),
  keys: ['ANTHROPIC_API_KEY'],
  clouds: {
    CLAUDE_CODE_USE_BEDROCK: 'Amazon Bedrock',
    CLAUDE_CODE_USE_VERTEX: 'Google Cloud',
    CLAUDE_CODE_USE_FOUNDRY: 'Microsoft Foundry',
    ANTHROPIC_AUTH_TOKEN: 'the gateway that ANTHROPIC_AUTH_TOKEN is for',
  },

  subscription(env) {
    const home = homeOf(hosts['claude-code']);
    // On macOS the log-in is in the keychain, and only the account is in a file.
    const account = join(env.CLAUDE_CONFIG_DIR ?? homedir(), '.claude.json');
    const isLoggedIn =
      env.CLAUDE_CODE_OAUTH_TOKEN ||
      holds(join(home, '.credentials.json'), /"claudeAiOauth"/) ||
      holds(account, /"billingType":\s*"\w*subscription/);

    return isLoggedIn ? 'your Claude subscription' : undefined;
  },

  rules() {
    const home = homeOf(hosts['claude-code']);
    const memories = entriesOf(join(home, 'projects')).map((project) => join(project, 'memory'));

    return [
      ...homeRules(home, {
        settings: 'settings.json settings.local.json CLAUDE.md hooks commands agents skills plugins rules',
        kept: 'projects/ .credentials.json',
        renewed:
          /^(\.claude\.json\..*|backups|cache|debug|file-history|history\.jsonl|ide|paste-cache|plans|session.*|shell-snapshots|stats.*|tasks|telemetry|todos|.*\.lock)$/,
      }),
      ...rulesFor('read', [join(homedir(), '.claude.json')]),
      // The person's own sessions take these for instructions.
      ...rulesFor(
        'read',
        memories.filter((folder) => entriesOf(folder).length > 0),
      ),
    ];
  },
};

const codex: HostNeeds = {
  names: /^codex(-acp)?$/,
  get variables() {
    const config = textOf(join(homeOf(hosts.codex), 'config.toml'));
    const ofProviders = [...config.matchAll(/^\s*env_key\s*=\s*["'](\w+)/gm)].map(([, name]) => name);
    return namePattern(`CODEX_HOME CODEX_CA_CERTIFICATE OPENAI_* ${ofProviders.join(' ')}`);
  },
  keys: ['CODEX_API_KEY', 'OPENAI_API_KEY'],

  subscription: () =>
    holds(join(homeOf(hosts.codex), 'auth.json'), /"refresh_token"/) ? 'your ChatGPT plan' : undefined,

  rules: () =>
    homeRules(homeOf(hosts.codex), {
      settings: 'config.toml hooks.json AGENTS.md AGENTS.override.md prompts rules skills plugins .env',
      kept: 'sessions/ auth.json',
      renewed:
        /^(\.?tmp|log|cache|shell_snapshots|installation_id|.*\.sqlite.*|.*\.jsonl|.*_cache\.json|.*[-.]locks?)$/,
    }),
};

const gemini: HostNeeds = {
  names: /^gemini(-cli)?$/,
  variables: namePattern(`
    GEMINI_CLI_HOME GEMINI_CLI_TRUST_WORKSPACE GEMINI_CLI_SYSTEM_* GEMINI_MODEL GOOGLE_GEMINI_BASE_URL GOOGLE_GENAI_*
    GOOGLE_CLOUD_* GOOGLE_VERTEX_BASE_URL`),
  keys: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
  clouds: { GOOGLE_GENAI_USE_VERTEXAI: 'Google Cloud' },

  subscription: () =>
    holds(join(homeOf(hosts.gemini), 'settings.json'), /"oauth-personal"/)
      ? 'your Google account'
      : undefined,

  rules() {
    const home = homeOf(hosts.gemini);

    return [
      ...homeRules(home, {
        settings:
          'settings.json trustedFolders.json GEMINI.md .env commands extensions skills policies agents',
        kept: 'tmp/ oauth_creds.json',
        renewed: /^(history|projects\.json.*|state\.json)$/,
      }),
      // It keeps programs here that the person's own sessions run.
      ...rulesFor('read', [join(home, 'tmp', 'bin')]),
    ];
  },
};

const openCode: HostNeeds = {
  names: /^opencode(-ai)?$/,
  variables: namePattern('OPENCODE_*'),
  keys: [],
  subscription: () => undefined,

  rules() {
    const { XDG_DATA_HOME, XDG_STATE_HOME, XDG_CACHE_HOME, XDG_CONFIG_HOME } = process.env;
    const data = join(XDG_DATA_HOME || join(homedir(), '.local/share'), 'opencode');
    const state = join(XDG_STATE_HOME || join(homedir(), '.local/state'), 'opencode');
    const cache = join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'opencode');
    const config = join(XDG_CONFIG_HOME || join(homedir(), '.config'), 'opencode');
    // It makes all four as it starts, and exits where it cannot.
    for (const folder of [data, state, cache, config]) mkdirSync(folder, { recursive: true, mode: 0o700 });

    const settings = 'opencode.json opencode.jsonc AGENTS.md agents commands plugins skills tools'.split(' ');
    return [
      ...rulesFor('write', [data]),
      ...rulesFor('scratch', [state, cache, config]),
      ...rulesFor('read', [...entriesOf(config), ...settings.map((name) => join(config, name))]),
    ];
  },
};

/** The host that one of `words` names, as a program, a package or a preset. */
export function hostIn(words: readonly string[]): HostNeeds | undefined {
  const names = words.map((word) => basename(word).replace(/(@[\w.^~-]+|\.(exe|cmd|js))$/, ''));
  const hostNamed = (name: string) =>
    [claudeCode, codex, gemini, openCode].find((host) => host.names.test(name));

  return names.map(hostNamed).find(Boolean);
}

interface Home {
  /** What it must not make either, where macOS lets it write in the real folder. */
  settings: string;
  /** Its transcripts, and the log-in that it refreshes. A folder ends in a slash. */
  kept: string;
  /** What it makes anew when it finds none. */
  renewed: RegExp;
}

/** A host must be able to write in its folder. All that is there already stays as it is, but for `kept`. */
function homeRules(home: string, { settings, kept, renewed }: Home): Rule[] {
  const within = (names: string) => names.split(' ').map((name) => join(home, name));
  for (const path of within(kept))
    mkdirSync(path.endsWith('/') ? path : dirname(path), { recursive: true, mode: 0o700 });

  const present = entriesOf(home).filter((path) => !renewed.test(basename(path)));
  return [
    ...rulesFor('scratch', [home]),
    ...rulesFor('read', [...present, ...within(settings)]),
    ...rulesFor('write', within(kept)),
  ];
}

function entriesOf(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

function holds(file: string, pattern: RegExp): boolean {
  return pattern.test(textOf(file));
}

function textOf(file: string): string {
  return existsSync(file) ? readFileSync(file, 'utf8') : '';
}
