import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { type ProcessGroup, type StartOptions, startProcessGroup } from './process-group.js';

export const MAX_MESSAGE_BYTES = 64 * 2 ** 20;

/** How long a server has to leave by itself once its input is closed. */
const FAREWELL_MS = 500;

/**
 * MCP over a child's pipes. The SDK's own client transport ends only the child, and so leaves behind
 * whatever `npx`, `uvx` or a shell started; this one ends the whole process group.
 */
export class ProcessGroupTransport extends StdioServerTransport {
  /** The client takes a transport with these two for stdio. */
  readonly pid: number | undefined;
  readonly stderr: Readable;

  readonly #group: ProcessGroup;
  readonly #logEnded: Promise<void>;
  #lastLine = '';

  /** Starts the program at once. `onLog` gets each line of its standard error. */
  constructor(
    command: readonly string[],
    { onLog, ...options }: StartOptions & { onLog?: (line: string) => void } = {},
  ) {
    const group = startProcessGroup(command, options);
    super(group.child.stdout, group.child.stdin, { maxBufferSize: MAX_MESSAGE_BYTES });

    this.#group = group;
    this.pid = group.child.pid;
    this.stderr = group.child.stderr;

    this.#logEnded = new Promise((resolve) => this.stderr.once('close', resolve));
    createInterface(this.stderr).on('line', (line) => {
      this.#lastLine = line.trim() || this.#lastLine;
      onLog?.(line);
    });
    // A last answer may still be in the pipe, whose end closes this sooner.
    void group.ended.then(farewell).then(() => this.close());
  }

  override async close(): Promise<void> {
    await super.close();
    this.#group.child.stdin.end();
    await Promise.race([Promise.all([this.#group.ended, this.#logEnded]), farewell()]);
    await this.#group.close();

    // A daemon that left the group would hold the pipes, and so this process, open.
    this.#group.child.stdout.destroy();
    this.stderr.destroy();
  }

  /** Once closed: why the child left, if it failed by itself. */
  async failure(): Promise<string | undefined> {
    const ending = await this.#group.ended;
    if (ending.kind === 'not_started') return ending.reason;
    if (!ending.code) return undefined;

    return `it exited with code ${ending.code}${this.#lastLine ? `, saying "${this.#lastLine.slice(0, 200)}"` : ''}`;
  }
}

function farewell(): Promise<void> {
  return sleep(FAREWELL_MS, undefined, { ref: false });
}
