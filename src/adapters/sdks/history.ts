import { hash } from 'node:crypto';

/** All that trails need to know of a message, whatever the SDK. One message may hold several. */
export type Entry = Prompt | Answer | ToolCall | ToolResult;

export interface Prompt {
  kind: 'prompt';
  text: string;
}

export interface Answer {
  kind: 'answer';
  text: string;
  /** Of its first block of thinking, where the model signs those. */
  signature?: string | undefined;
}

export interface ToolCall {
  kind: 'call';
  id: string;
  name: string;
  /** An object, or its JSON. */
  args: unknown;
}

export interface ToolResult {
  kind: 'result';
  id: string;
  output: string;
  /** The SDK itself says that the call failed. */
  isError?: boolean | undefined;
}

/** How one SDK spells its messages. */
export interface Dialect<Message> {
  read(message: Message): Entry[];
  /** A copy of a user's message, with the hint at its end. The caller's own history never changes. */
  withHint(message: Message, hint: string): Message;
}

/** `key` is the same whenever this entry is sent again, and differs from an earlier entry that reads alike. */
export type Placed = Entry & { index: number; key: string };

/** `anchor` stands for whatever a server holds in front of these messages. */
export function readHistory<Message>(
  messages: readonly Message[],
  dialect: Dialect<Message>,
  anchor = '',
): Placed[] {
  const seen = new Map<string, number>();

  return messages.flatMap((message, index) =>
    dialect.read(message).map((entry) => {
      const name = digest(anchor, entry.kind, nameOf(entry));
      const repeats = seen.get(name) ?? 0;
      seen.set(name, repeats + 1);
      return { ...entry, index, key: `${name}-${repeats}` };
    }),
  );
}

export function isFromModel(entry: Entry): boolean {
  return entry.kind === 'answer' || entry.kind === 'call';
}

export function nameOf(entry: Entry): string {
  return 'id' in entry ? entry.id : entry.text.trim();
}

export function digest(...parts: readonly unknown[]): string {
  return hash('sha256', JSON.stringify(parts), 'base64url').slice(0, 22);
}

/** The text of content that is a string, or a list of parts of which some hold text. */
export function textOf(content: unknown, separator = '\n'): string {
  if (!Array.isArray(content)) return typeof content === 'string' ? content : '';

  return content
    .filter((part) => typeof part?.text === 'string' && part.type !== 'reasoning')
    .map((part) => part.text)
    .join(separator);
}

export function answerIn(content: unknown): Answer {
  return { kind: 'answer', text: textOf(content, ''), signature: signatureIn(content) };
}

/** It stands in the block itself, or in the AI SDK under the name of its provider. */
function signatureIn(content: unknown): string | undefined {
  return (Array.isArray(content) ? content : [])
    .flatMap((part) => [part, ...Object.values(part?.providerOptions ?? part?.providerMetadata ?? {})])
    .find((holder) => typeof holder?.signature === 'string' && holder.signature)?.signature;
}

/** Content with the hint after it. A string stays one, since not every compatible server takes parts. */
export function appendHint<Content>(content: Content, hint: string, partType = 'text'): Content {
  return (
    Array.isArray(content) ? [...content, { type: partType, text: hint }] : `${content}\n\n${hint}`
  ) as Content;
}
