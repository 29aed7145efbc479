// SmolLM3 behind OpenAI's chat completions, on loopback, for the live study. Nothing constrains what it writes: it may
// call any tool, invent one, or answer in words. A reply ends after its first call.
//
//   node bench/study/serve.js <model.gguf> <folder with node-llama-cpp> <cache folder> [port] [threads]
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { openModel } from './model.js';

const MAX_REPLY_TOKENS = 96;
/** A reply that has begun no call by then is an answer in words, which ends the task. */
const MAX_PROSE_CHARACTERS = 160;
/** The model often leaves out the tags around a call. */
const CALL = /<tool_call>(.*?)<\/tool_call>|(?<!<tool_call>.*)(\{"name".*\}\})/s;
const OPENING = /<tool_call>|\{"name"/;
/** With its reasoning switched off, the model's template opens each reply with an empty thought. */
const REPLY = '<|im_start|>assistant\n<think>\n\n</think>\n';
/** Ends every turn of every arm. Without it the model mostly describes its next call, and makes none. */
const REMINDER = 'Answer with the next <tool_call> only.';

const [file, runtime, cache, port = 8471, threads = 1] = process.argv.slice(2);
const model = await openModel({ file, runtime, cache, threads: Number(threads) });

/** The template prints a tool as Python prints a dictionary. */
function signatureOf({ function: { name, description, parameters } }) {
  const printed = (value) =>
    typeof value === 'string'
      ? `'${value}'`
      : `{${Object.entries(value)
          .map(([key, each]) => `'${key}': ${printed(each)}`)
          .join(', ')}}`;

  return printed({ name, description, parameters: parameters.properties ?? {} });
}

/** The system turn of the model's chat template, at a fixed date. The model was trained on these very words. */
function headOf(system, tools) {
  return `<|im_start|>system
## Metadata

Knowledge Cutoff Date: June 2025
Today Date: 30 November 2023
Reasoning Mode: /no_think

## Custom Instructions

${system}

### Tools

You may call one or more functions to assist with the user query.
You are provided with function signatures within <tools></tools> XML tags:

<tools>
${tools.map(signatureOf).join('\n')}
</tools>

For each function call, return a json object with function name and arguments within <tool_call></tool_call> XML tags:
<tool_call>
{"name": <function-name>, "arguments": <args-json-object>}
</tool_call>

<|im_end|>
`;
}

/** A reply's content keeps its call as the model wrote it, so the history is what the model saw. */
function turnOf({ role, content }) {
  if (role === 'assistant') return `${REPLY}${content}<|im_end|>\n`;
  return `<|im_start|>user\n${content}\n\n${REMINDER}<|im_end|>\n`;
}

/** A call that is not JSON is passed on without a name, so that the model is told and can try again. */
function callsIn(text, id) {
  const [, tagged, bare] = CALL.exec(text) ?? [];
  const written = tagged ?? bare;
  if (written === undefined) return [];

  try {
    const { name, arguments: args = {} } = JSON.parse(written);
    return [{ id, type: 'function', function: { name, arguments: JSON.stringify(args) } }];
  } catch {
    return [{ id, type: 'function', function: { name: 'malformed', arguments: written } }];
  }
}

async function answer({ messages: [system, ...turns], tools = [], max_tokens: asked = Infinity }) {
  const { text, stop, input, cached, output } = await model.complete({
    head: headOf(system.content, tools),
    rest: turns.map(turnOf).join('') + REPLY,
    isFollowUp: turns.length > 1,
    maxTokens: Math.min(asked, MAX_REPLY_TOKENS),
    isOver: (written) =>
      CALL.test(written) || (written.length > MAX_PROSE_CHARACTERS && !OPENING.test(written)),
  });

  const message = { role: 'assistant', content: text, tool_calls: callsIn(text, `call_${turns.length}`) };
  return {
    choices: [{ message, finish_reason: message.tool_calls.length > 0 ? 'tool_calls' : stop }],
    usage: {
      prompt_tokens: input,
      completion_tokens: output,
      prompt_tokens_details: { cached_tokens: cached },
    },
  };
}

let queue = Promise.resolve();

createServer((request, response) => {
  const send = (status, body) =>
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));

  queue = queue
    .then(async () => send(200, await answer(await json(request))))
    .catch((error) => send(400, { error: { message: error.message } }));
}).listen(Number(port), '127.0.0.1', () => console.log(`Serving http://127.0.0.1:${port}/v1`));
