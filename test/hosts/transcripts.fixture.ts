import { createHash, randomUUID } from 'node:crypto';

// Each host's transcript of a session, in the shapes that the hosts under real/ write. A turn is
// `{ prompt, calls: [{ command, output, exitCode }], isInterrupted, isCutOff }`, and each response costs 110 tokens.

const claudeUsage = { input_tokens: 10, cache_read_input_tokens: 90, output_tokens: 10 };

const formats = {
  'claude-code': ({ session, cwd }) => {
    const line = (type, message) => ({ type, uuid: randomUUID(), sessionId: session, cwd, message });
    const response = (id, block) => line('assistant', { id, content: [block], usage: claudeUsage });

    return {
      start: () => [{ type: 'queue-operation', sessionId: session }],
      prompt: (content) => [
        line('user', { content }),
        { ...line('user', { content: 'Base directory for this skill' }), isMeta: true },
      ],
      call: (id, { command, output, exitCode }) => [
        response(id, { type: 'thinking', thinking: '' }),
        response(id, { type: 'text', text: 'Next.' }),
        response(id, { type: 'tool_use', id, name: 'Bash', input: { command } }),
        line('user', {
          content: [
            {
              type: 'tool_result',
              tool_use_id: id,
              is_error: exitCode !== 0,
              content: exitCode ? `Exit code ${exitCode}\n${output}` : output,
            },
          ],
        }),
      ],
      answer: (id) => [response(id, { type: 'text', text: 'Done.' })],
      fault: (id) => [{ ...response(id, { type: 'text', text: 'API Error: 529' }), isApiErrorMessage: true }],
      interrupt: () => [line('user', { content: [{ type: 'text', text: '[Request interrupted by user]' }] })],
    };
  },

  codex: ({ session, cwd, isCodeMode }) => {
    let total = 0;
    const item = (payload) => ({ type: 'response_item', payload });
    const event = (payload) => ({ type: 'event_msg', payload });
    const message = (role, text) => item({ type: 'message', role, content: [{ type: 'input_text', text }] });
    const usage = () => {
      total += 110;
      const info = { total_token_usage: { total_tokens: total }, last_token_usage: { total_tokens: 110 } };
      return Array(2).fill(event({ type: 'token_count', info }));
    };

    return {
      start: () => [
        { type: 'session_meta', payload: { id: session, cwd, source: 'exec' } },
        message('user', '<environment_context>\n<cwd>here</cwd>\n</environment_context>'),
      ],
      prompt: (text) => [message('user', text)],
      call: (call_id, { command: cmd, output, exitCode }) => [
        item(
          isCodeMode
            ? { type: 'custom_tool_call', call_id, name: 'exec' }
            : { type: 'function_call', call_id, name: 'exec_command', arguments: JSON.stringify({ cmd }) },
        ),
        event({
          type: 'item_completed',
          item: {
            type: 'CommandExecution',
            id: isCodeMode ? `exec-${call_id}` : call_id,
            command: ['/bin/bash', '-c', cmd],
            cwd: `file://${cwd}`,
            aggregated_output: output,
            exit_code: exitCode,
          },
        }),
        item({
          type: isCodeMode ? 'custom_tool_call_output' : 'function_call_output',
          call_id,
          output: `Process exited with code ${exitCode}\nOutput:\n${output}`,
        }),
        ...usage(),
      ],
      answer: () => [message('assistant', 'Done.'), ...usage()],
      fault: () => [event({ type: 'task_complete', error: { message: 'Overloaded' } })],
      interrupt: () => [event({ type: 'turn_aborted' })],
    };
  },

  gemini: ({ session, cwd }) => {
    const response = (id, rest) => ({ id, type: 'gemini', content: '', tokens: { total: 110 }, ...rest });

    return {
      start: () => [{ sessionId: session, projectHash: createHash('sha256').update(cwd).digest('hex') }],
      prompt: (text) => [{ id: randomUUID(), type: 'user', content: [{ text }] }, { $set: {} }],
      call: (id, { command, output, exitCode }) => {
        const call = { id, name: 'run_shell_command', args: { command } };
        const result = [
          { functionResponse: { response: { output: `Output: ${output}\nExit Code: ${exitCode}` } } },
        ];

        return [
          response(id),
          response(id, { toolCalls: [{ ...call, status: 'scheduled' }] }),
          ...Array(2).fill(response(id, { toolCalls: [{ ...call, status: 'success', result }] })),
          { id: randomUUID(), type: 'user', content: result },
        ];
      },
      answer: (id) => [response(id, { content: 'Done.' })],
      fault: (id) => [{ id, type: 'error', content: '[API Error: 503]' }],
      interrupt: () => [],
    };
  },

  copilot: ({ session, cwd }) => {
    const line = (type, data) => ({ type, id: randomUUID(), data });
    const usage = () => line('session.usage_record', { usage: { inputTokens: 100, outputTokens: 10 } });

    return {
      start: () => [line('session.start', { sessionId: session, context: { cwd } })],
      prompt: (content) => [line('user.message', { content })],
      call: (toolCallId, { command, output, exitCode }) => [
        usage(),
        line('tool.execution_start', { toolCallId, toolName: 'bash', arguments: { command } }),
        line('tool.execution_complete', {
          toolCallId,
          success: true,
          result: { content: `${output}\n<shellId: 0 completed with exit code ${exitCode}>` },
        }),
      ],
      answer: () => [usage(), line('assistant.message', { content: 'Done.' })],
      fault: () => [line('session.error', { errorType: 'query' })],
      interrupt: () => [line('abort', {})],
    };
  },
};

export function transcript(host, { startedAt = Date.now() - 7_200_000, ...where }, turns) {
  const format = formats[host]({ session: 'one', ...where });
  const lines = turns.flatMap(({ prompt, calls = [], isInterrupted, isCutOff }) => [
    ...format.prompt(prompt),
    ...calls.flatMap((call) => format.call(randomUUID(), { output: '', exitCode: 0, ...call })),
    ...(isInterrupted ? format.interrupt() : format[isCutOff ? 'fault' : 'answer'](randomUUID())),
  ]);

  return [...format.start(), ...lines]
    .map((line, index) => `${JSON.stringify({ ...line, timestamp: new Date(startedAt + index) })}\n`)
    .join('');
}
