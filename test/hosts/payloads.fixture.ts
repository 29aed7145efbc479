// Each host's hook events, in the shapes that the hosts under real/ send.

const event = (name, { session, cwd, transcript }, rest = {}) => ({
  hook_event_name: name,
  session_id: session,
  transcript_path: transcript,
  cwd,
  ...rest,
});

const shared = {
  start: (at) => event('SessionStart', at, { source: 'startup' }),
  prompt: (at) => event('UserPromptSubmit', at, { prompt: at.prompt }),
  tool: (at) =>
    event('PostToolUse', at, { tool_name: at.tool, tool_input: at.input, tool_response: at.output }),
  answer: (at) => event('Stop', at),
  end: (at) => event('SessionEnd', at, { reason: 'other' }),
};

const copilot = ({ session, cwd }, rest) => ({ sessionId: session, timestamp: 1, cwd, ...rest });

export const payloads = {
  'claude-code': {
    ...shared,
    fault: (at) => event('StopFailure', at, { error: 'server_error' }),
    edit: (at) => event('PreToolUse', at, { tool_name: 'Write', tool_input: { file_path: at.file } }),
    shell: ({ command, output = '', exitCode, ...at }) =>
      event(exitCode ? 'PostToolUseFailure' : 'PostToolUse', at, {
        tool_name: 'Bash',
        tool_input: { command },
        ...(exitCode ? { error: `Exit code ${exitCode}\n${output}` } : { tool_response: { stdout: output } }),
      }),
  },

  codex: {
    ...shared,
    edit: (at) =>
      event('PreToolUse', at, {
        tool_name: 'apply_patch',
        tool_input: { command: `*** Begin Patch\n*** Add File: ${at.file}\n+new\n*** End Patch` },
      }),
    shell: ({ command, output = '', ...at }) =>
      shared.tool({ ...at, tool: 'Bash', input: { command }, output }),
  },

  gemini: {
    ...shared,
    prompt: (at) => event('BeforeAgent', at, { prompt: at.prompt }),
    edit: (at) => event('BeforeTool', at, { tool_name: 'write_file', tool_input: { file_path: at.file } }),
    tool: (at) => event('AfterTool', at, { tool_name: at.tool, tool_input: at.input, tool_response: {} }),
    shell: ({ command, output = '', exitCode, ...at }) =>
      event('AfterTool', at, {
        tool_name: 'run_shell_command',
        tool_input: { command },
        tool_response: { llmContent: `Output: ${output}${exitCode ? `\nExit Code: ${exitCode}` : ''}` },
      }),
    answer: (at) => event('AfterAgent', at),
  },

  copilot: {
    start: (at) => copilot(at, { source: 'new' }),
    prompt: (at) => copilot(at, { prompt: at.prompt, transformedPrompt: `<now>noon</now>\n\n${at.prompt}` }),
    edit: (at) => copilot(at, { toolName: 'create', toolArgs: { path: at.file } }),
    shell: ({ command, output = '', exitCode = 0, ...at }) =>
      copilot(at, {
        toolName: 'bash',
        toolArgs: { command },
        toolResult: {
          resultType: 'success',
          textResultForLlm: `${output}\n<shellId: 0 completed with exit code ${exitCode}>`,
        },
      }),
    answer: (at) => copilot(at, { stopReason: 'end_turn' }),
    end: (at) => copilot(at, { reason: 'complete' }),
  },
};
