import { homedir } from 'node:os';
import { join } from 'node:path';

export const HOST_NAMES = ['claude-code', 'codex', 'gemini', 'copilot'] as const;
export type HostName = (typeof HOST_NAMES)[number];

/** The moments of a session that a hook is told about. At a `fault`, the model's provider has failed. */
export type Moment = 'start' | 'prompt' | 'edit' | 'result' | 'answer' | 'fault' | 'end';

/** What differs from host to host, apart from the shape of its events. */
export interface Host {
  name: HostName;
  title: string;
  /** Its folder in the user's home, and the variable that moves it. */
  home: { folder: string; variable: string };
  /** The settings file for hooks, within the project and within its home. */
  hookFile: { project: string; user: string };
  events: Record<string, Moment>;
  /** A pattern for the tools that change a file. */
  editTools: string;
  /** Each within the project, then within its home. */
  mcpFiles: { project: string[]; user: string[] };
  skillFolders: string[];
  transcripts: string;
  /** What the user must do before the host runs a new hook. */
  nextStep: string;
}

const SHARED_EVENTS = {
  SessionStart: 'start',
  UserPromptSubmit: 'prompt',
  PreToolUse: 'edit',
  PostToolUse: 'result',
  Stop: 'answer',
  SessionEnd: 'end',
} as const;

export const hosts: Record<HostName, Host> = {
  'claude-code': {
    name: 'claude-code',
    title: 'Claude Code',
    home: { folder: '.claude', variable: 'CLAUDE_CONFIG_DIR' },
    hookFile: { project: '.claude/settings.local.json', user: 'settings.json' },
    events: { ...SHARED_EVENTS, PostToolUseFailure: 'result', StopFailure: 'fault' },
    editTools: 'Edit|MultiEdit|Write|NotebookEdit',
    mcpFiles: { project: ['.mcp.json'], user: ['../.claude.json', '.claude.json'] },
    skillFolders: ['.claude/skills'],
    transcripts: 'projects',
    nextStep: 'Start a new session of Claude Code.',
  },
  codex: {
    name: 'codex',
    title: 'Codex',
    home: { folder: '.codex', variable: 'CODEX_HOME' },
    hookFile: { project: '.codex/hooks.json', user: 'hooks.json' },
    events: SHARED_EVENTS,
    editTools: 'apply_patch',
    mcpFiles: { project: ['.codex/config.toml'], user: ['config.toml'] },
    skillFolders: ['.agents/skills', '.codex/skills'],
    transcripts: 'sessions',
    nextStep: 'Start Codex, and trust the new hooks under /hooks.',
  },
  gemini: {
    name: 'gemini',
    title: 'Gemini CLI',
    home: { folder: '.gemini', variable: 'GEMINI_CLI_HOME' },
    hookFile: { project: '.gemini/settings.json', user: 'settings.json' },
    events: {
      SessionStart: 'start',
      BeforeAgent: 'prompt',
      BeforeTool: 'edit',
      AfterTool: 'result',
      AfterAgent: 'answer',
      SessionEnd: 'end',
    },
    editTools: 'write_file|replace',
    mcpFiles: { project: ['.gemini/settings.json'], user: ['settings.json'] },
    skillFolders: ['.agents/skills', '.gemini/skills'],
    transcripts: 'tmp',
    nextStep: 'Start a new session of Gemini CLI, and trust the folder.',
  },
  copilot: {
    name: 'copilot',
    title: 'Copilot CLI',
    home: { folder: '.copilot', variable: 'COPILOT_HOME' },
    hookFile: { project: '.github/hooks/formicary.json', user: 'hooks/formicary.json' },
    events: {
      sessionStart: 'start',
      userPromptTransformed: 'prompt',
      preToolUse: 'edit',
      postToolUse: 'result',
      postToolUseFailure: 'result',
      agentStop: 'answer',
      sessionEnd: 'end',
    },
    editTools: 'create|edit|apply_patch',
    mcpFiles: { project: ['.mcp.json', '.github/mcp.json'], user: ['mcp-config.json'] },
    skillFolders: ['.github/skills', '.agents/skills', '.claude/skills'],
    transcripts: 'session-state',
    nextStep: 'Start a new session of Copilot CLI, and trust the folder.',
  },
};

export function isHostName(name: string): name is HostName {
  return Object.hasOwn(hosts, name);
}

/** Where a host keeps the user's settings and transcripts. */
export function homeOf({ name, home }: Host): string {
  const moved = process.env[home.variable];
  if (!moved) return join(homedir(), home.folder);

  // Gemini CLI's variable stands for the user's home, and the others' for the folder itself.
  return name === 'gemini' ? join(moved, home.folder) : moved;
}

export function transcriptsOf(host: Host): string {
  return join(homeOf(host), host.transcripts);
}

/** The id under which trails know a host's session, whether it is seen live or in a transcript. */
export function conversationId(host: HostName, session: string): string {
  return `${host}:${session}`;
}

export function isEditTool({ editTools }: Host, tool: string): boolean {
  return editTools.split('|').includes(tool);
}
