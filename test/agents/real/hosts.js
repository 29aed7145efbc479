import { drivers } from '../../hosts/real/drivers.js';

const gemini = {
  ...drivers.gemini,
  bin: 'gemini',
  env: (url) => ({ ...drivers.gemini.env(url), GEMINI_MODEL: 'gemini-2.5-pro' }),
  delegate: [{ name: 'invoke_agent', input: { agent_name: 'generalist', prompt: 'Look' } }],
};

/** The hosts that can be agents. `delegate` are the calls that start a sub-agent and wait for it. */
export const hosts = {
  'claude-code': {
    ...drivers['claude-code'],
    bin: 'claude',
    delegate: [
      {
        name: 'Agent',
        input: {
          description: 'Look',
          prompt: 'Look',
          subagent_type: 'general-purpose',
          run_in_background: false,
        },
      },
    ],
  },

  codex: {
    ...drivers.codex,
    bin: 'codex',
    // Both threads then take their calls from the one script, side by side.
    delegate: [{ namespace: 'multi_agent_v1', name: 'spawn_agent', input: { message: 'Look' } }],
  },

  gemini,
  'gemini-acp': { ...gemini, acp: ['gemini', '--acp'] },

  opencode: {
    package: 'opencode-ai',
    program: 'opencode-linux-x64/bin/opencode',
    bin: 'opencode',
    env: () => ({ OPENCODE_DISABLE_MODELS_FETCH: '1' }),
    files: (url) => ({
      '.config/opencode/opencode.json': JSON.stringify({
        autoupdate: false,
        model: 'anthropic/claude-sonnet-4-6',
        provider: { anthropic: { options: { baseURL: `${url}/v1`, apiKey: 'scripted' } } },
      }),
    }),
    shell: (command) => ({ name: 'bash', input: { command, description: 'Run a command' } }),
    write: (filePath) => ({ name: 'write', input: { filePath, content: 'new\n' } }),
    delegate: [{ name: 'task', input: { description: 'Look', prompt: 'Look', subagent_type: 'general' } }],
  },
};
