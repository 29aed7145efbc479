import { fileURLToPath } from 'node:url';

const memoryServer = fileURLToPath(
  new URL('../../../node_modules/@modelcontextprotocol/server-memory/dist/index.js', import.meta.url),
);
const mcpServers = { memory: { command: process.execPath, args: [memoryServer] } };
const SKILL = '---\nname: fields\ndescription: Our naming rules\n---\nUse snake case.\n';

/** How to run each host once, without a terminal, against a scripted model at `url`. Keys are placeholders. */
export const drivers = {
  'claude-code': {
    package: '@anthropic-ai/claude-code',
    program: '@anthropic-ai/claude-code-linux-x64/claude',
    transcripts: '.claude/projects',
    args: (prompt) => [
      '-p',
      prompt,
      '--permission-mode',
      'default',
      '--allowedTools',
      'Bash,Write,Skill,mcp__memory',
    ],
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: 'scripted',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    }),
    files: () => ({
      '.claude.json': JSON.stringify({ mcpServers }),
      '.claude/skills/fields/SKILL.md': SKILL,
    }),
    mcp: { name: 'mcp__memory__read_graph', input: {} },
    skill: { name: 'Skill', input: { skill: 'fields' } },
    shell: (command) => ({ name: 'Bash', input: { command } }),
    write: (path) => ({ name: 'Write', input: { file_path: path, content: 'new\n' } }),
  },

  codex: {
    package: '@openai/codex',
    program: '.bin/codex',
    transcripts: '.codex/sessions',
    // Trust in a hook is given at a terminal; this flag is how Codex gives it to automation.
    args: (prompt) => ['exec', '--dangerously-bypass-hook-trust', '--sandbox', 'danger-full-access', prompt],
    env: () => ({}),
    files: (url, project) => ({
      '.codex/config.toml': [
        'model = "scripted"',
        'model_provider = "scripted"',
        'check_for_update_on_startup = false',
        '[analytics]',
        'enabled = false',
        '[features]',
        'plugins = false',
        '[model_providers.scripted]',
        'name = "scripted"',
        `base_url = "${url}/v1"`,
        `[projects."${project}"]`,
        'trust_level = "trusted"',
        '[mcp_servers.memory]',
        `command = "${process.execPath}"`,
        `args = ["${memoryServer}"]`,
        'required = true',
      ].join('\n'),
    }),
    mcp: { namespace: 'mcp__memory', name: 'read_graph', input: {} },
    shell: (cmd) => ({ name: 'exec_command', input: { cmd, login: false } }),
    write: (path) => ({
      name: 'exec_command',
      input: { cmd: `apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ${path}\n+new\n*** End Patch\nEOF` },
    }),
  },

  gemini: {
    package: '@google/gemini-cli',
    program: '.bin/gemini',
    transcripts: '.gemini/tmp',
    args: (prompt) => ['--yolo', '--model', 'gemini-2.5-flash', '--prompt', prompt],
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'scripted' }),
    files: (_url, project) => ({
      '.gemini/trustedFolders.json': JSON.stringify({ [project]: 'TRUST_FOLDER' }),
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
        mcpServers,
      }),
      '.gemini/skills/fields/SKILL.md': SKILL,
    }),
    mcp: { name: 'mcp_memory_read_graph', input: {} },
    skill: { name: 'activate_skill', input: { name: 'fields' } },
    shell: (command) => ({ name: 'run_shell_command', input: { command } }),
    write: (path) => ({ name: 'write_file', input: { file_path: path, content: 'new\n' } }),
  },

  copilot: {
    package: '@github/copilot',
    program: '@github/copilot-linux-x64/copilot',
    transcripts: '.copilot/session-state',
    args: (prompt) => ['--allow-all-tools', '--prompt', prompt],
    env: (url) => ({
      COPILOT_OFFLINE: 'true',
      COPILOT_PROVIDER_TYPE: 'anthropic',
      COPILOT_PROVIDER_BASE_URL: url,
      COPILOT_PROVIDER_API_KEY: 'scripted',
      COPILOT_MODEL: 'claude-sonnet-4',
    }),
    files: (_url, project) => ({
      '.copilot/config.json': JSON.stringify({ trustedFolders: [project] }),
      '.copilot/mcp-config.json': JSON.stringify({ mcpServers }),
      '.copilot/skills/fields/SKILL.md': SKILL,
    }),
    mcp: { name: 'memory-read_graph', input: {} },
    skill: { name: 'skill', input: { skill: 'fields' } },
    shell: (command) => ({ name: 'bash', input: { command, description: 'Run a command' } }),
    write: (path) => ({ name: 'create', input: { path, file_text: 'new\n' } }),
  },
};
