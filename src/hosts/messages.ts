import { jsonIn } from '../base/json.js';

/** Hosts speak in the user's place inside tags such as `<task-notification>` and `<environment_context>`. */
const HOST_BLOCKS = /^(?:\s*<([a-z]+[-_][a-z_-]+)(?: [^<>]*)?>.*?<\/\1>)+/s;
const HOST_NOTE = /^(# AGENTS\.md instructions|This session is being continued from)/;

/** What the user typed, without what the host added. Empty when the whole message is the host's. */
export function typedText(message: string): string {
  return HOST_NOTE.test(message) ? '' : message.replace(HOST_BLOCKS, '').trim();
}

/** The text in a message or a tool's result, which hosts give as a string, a list of parts or an object. */
export function textOf(content: unknown): string {
  if (typeof content === 'string') return content;
  if (Array.isArray(content)) return content.map(textOf).filter(Boolean).join('\n');
  if (typeof content !== 'object' || content === null) return '';

  const { text, stdout, stderr, output, llmContent, textResultForLlm, message } = content as Record<
    string,
    unknown
  >;
  return textOf([text, stdout, stderr, output, llmContent, textResultForLlm, message]);
}

/** Some hosts give a tool's arguments as JSON text. */
export function argumentsOf(input: unknown): unknown {
  return typeof input === 'string' ? (jsonIn(input) ?? input) : input;
}
