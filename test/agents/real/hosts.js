import { drivers } from '../../hosts/real/drivers.js';

const gemini = {
  ...drivers.gemini,
  bin: 'gemini',
  refusal: /not found|denied|cancel/i,
  env: (url) => ({ ...drivers.gemini.env(url), GEMINI_MODEL: 'gemini-2.5-pro' }),
  delegate: [{ name: 'invoke_agent', input: { agent_name: 'generalist', prompt: 'Look' } }],
};

/** The hosts that can be agents. `delegate` starts a sub-agent, and `refusal` is what a reviewer is told of its write. */
export const hosts = {
  'claude-code': {
    ...drivers['claude-code'],
    bin: 'claude',
    refusal: /No such tool/,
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
    refusal: /approval request failed/,
    // Both threads then take their calls from the one script, side by side.
    delegate: [{ namespace: 'multi_agent_v1', name: 'spawn_agent', input: { message: 'Look' } }],
  },

  gemini,
  'gemini-acp': { ...gemini, acp: ['gemini', '--acp'] },

  opencode: {
    package: 'opencode-ai',
    program: 'opencode-linux-x64/bin/opencode',
    bin: 'opencode',
    refusal: /unavailable tool/,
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
