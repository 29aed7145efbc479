import { closeSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Charge } from './usage.js';

/** A host's own record of what one run uses. Each call gives what is new or changed, and never throws. */
export interface UsageLog {
  read(): Charge[];
  /** Gives estimates for the responses that were under way, where the log shows any. */
  close?(): Charge[];
}

export interface SessionFiles {
  /** Where the files of the run and of its sub-agents appear. These need not exist yet. */
  folders(): string[];
  owns(file: string, firstLine: string): boolean;
  chargeIn(line: string, file: string): (Charge & { at: number }) | undefined;
}

/** Follows a host's files of JSON lines. What they held before `since` belongs to an earlier run. */
export function followFiles({ folders, owns, chargeIn }: SessionFiles, since: number): UsageLog {
  const offsets = new Map<string, number>();
  const others = new Set<string>();

  function chargesIn(file: string): Charge[] {
    const offset = offsets.get(file) ?? 0;
    const added = wholeLinesOf(file, offset);
    if (added.length === 0) return [];

    const lines = added.toString().split('\n');
    if (offset === 0 && !owns(file, lines[0] ?? '')) {
      others.add(file);
      return [];
    }

    offsets.set(file, offset + added.length);
    return lines.flatMap((line) => chargeIn(line, file) ?? []).filter(({ at }) => at >= since);
  }

  return {
    read: () =>
      folders()
        .flatMap((folder) => namesIn(folder).map((name) => join(folder, name)))
        .filter((file) => file.endsWith('.jsonl') && !others.has(file))
        .flatMap(chargesIn),
  };

  function wholeLinesOf(file: string, offset: number): Buffer {
    let descriptor: number | undefined;
    try {
      const stats = statSync(file);
      // A file's clock may be a little behind ours.
      if (!stats.isFile() || stats.size <= offset || stats.mtimeMs < since - 1000) return Buffer.alloc(0);

      const bytes = Buffer.alloc(stats.size - offset);
      descriptor = openSync(file, 'r');
      readSync(descriptor, bytes, { position: offset });
      return bytes.subarray(0, bytes.lastIndexOf('\n') + 1);
    } catch {
      return Buffer.alloc(0);
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  }
}

/** None, where the folder cannot be read. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
