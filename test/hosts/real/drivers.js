/** How to run each host once, without a terminal, against a scripted model at `url`. Keys are placeholders. */
export const drivers = {
  'claude-code': {
    package: '@anthropic-ai/claude-code',
    program: '@anthropic-ai/claude-code-linux-x64/claude',
    transcripts: '.claude/projects',
    args: (prompt) => ['-p', prompt, '--permission-mode', 'default', '--allowedTools', 'Bash,Write,Skill'],
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: 'scripted',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    }),
    files: () => ({}),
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
      ].join('\n'),
    }),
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
      }),
    }),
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
    files: (_url, project) => ({ '.copilot/config.json': JSON.stringify({ trustedFolders: [project] }) }),
    shell: (command) => ({ name: 'bash', input: { command, description: 'Run a command' } }),
    write: (path) => ({ name: 'create', input: { path, file_text: 'new\n' } }),
  },
};
