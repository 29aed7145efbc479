import { createReadStream } from 'node:fs';
import { HOST_NAMES, type HostName } from '../hosts.js';
import { typedText } from '../messages.js';
import { claudeCode } from './claude-code.js';
import { codex } from './codex.js';
import { copilot } from './copilot.js';
import type { Format, TranscriptEvent } from './events.js';
import { gemini } from './gemini.js';

export type DatedEvent = TranscriptEvent & { host: HostName; at: number | undefined; lineId: unknown };

export interface Reading {
  /** The first byte to read. */
  start?: number;
  onBytes?(count: number): void;
  /** A line was cut short, or was too long to read. */
  onBadLine?(): void;
}

const formats: Record<HostName, Format> = { 'claude-code': claudeCode, codex, gemini, copilot };

/** Longer lines hold images or whole files. */
const MAX_LINE_BYTES = 8_000_000;
const NEWLINE = 0x0a;

/** The events of a transcript of any host. It holds one line in memory at a time. */
export async function* readTranscript(file: string, reading: Reading = {}): AsyncGenerator<DatedEvent> {
  let candidates: readonly HostName[] = HOST_NAMES;

  for await (const text of linesOf(file, reading)) {
    const line = parse(text, reading);

    for (const host of line ? candidates : []) {
      const events = formats[host](line);
      if (!events) continue;

      candidates = [host];
      const at = Math.max(0, Date.parse(String(line?.timestamp))) || undefined;
      const lineId = line?.uuid ?? line?.id;
      for (const event of events.flatMap(asTyped)) yield { ...event, host, at, lineId };
      break;
    }
  }
}

function asTyped(event: TranscriptEvent): TranscriptEvent[] {
  if (event.kind !== 'prompt') return [event];

  const text = typedText(event.text);
  return text ? [{ kind: 'prompt', text }] : [];
}

function parse(text: string, { onBadLine }: Reading): Record<string, unknown> | undefined {
  try {
    return text ? Object(JSON.parse(text)) : undefined;
  } catch {
    onBadLine?.();
    return undefined;
  }
}

/** node:readline has no limit on a line's length. */
async function* linesOf(file: string, { start, onBytes, onBadLine }: Reading): AsyncGenerator<string> {
  let pieces: Buffer[] = [];
  let length = 0;

  function add(piece: Buffer): void {
    length += piece.length;
    if (length <= MAX_LINE_BYTES) pieces.push(piece);
  }

  function take(): string {
    const isTooLong = length > MAX_LINE_BYTES;
    const line = isTooLong ? '' : Buffer.concat(pieces).toString().trim();
    if (isTooLong) onBadLine?.();

    pieces = [];
    length = 0;
    return line;
  }

  for await (const chunk of createReadStream(file, { start }) as AsyncIterable<Buffer>) {
    let from = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, from)) {
      add(chunk.subarray(from, end));
      yield take();
      from = end + 1;
    }
    add(chunk.subarray(from));
    onBytes?.(chunk.length);
  }
  yield take();
}
