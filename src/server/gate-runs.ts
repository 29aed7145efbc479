import { hash } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { GateResult } from '../pulse/gates/gate.js';
import { PHASES, type Phase } from '../pulse/settings.js';

export interface GateRun {
  phase: Phase;
  by: string;
  startedAt: number;
  /** Missing while it runs. */
  result?: GateResult;
}

interface Place {
  phase: Phase;
  item?: string;
}

/** The latest run of each gate that an operator started here. A run outlives its caller, and its result the server. */
export class GateRuns {
  readonly #folder: string;
  readonly #running = new Map<string, GateRun>();
  readonly #closing = new AbortController();

  constructor(dataDir: string) {
    this.#folder = join(dataDir, 'gate-runs');
  }

  async run<Result extends GateResult>(
    place: Place,
    by: string,
    work: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const file = this.#fileOf(place);
    const run = { phase: place.phase, by, startedAt: Date.now() };

    this.#running.set(file, run);
    try {
      const result = await work(this.#closing.signal);
      const draft = `${file}.${crypto.randomUUID()}`;

      await mkdir(this.#folder, { recursive: true });
      await writeFile(draft, JSON.stringify({ ...run, result }));
      await rename(draft, file);
      return result;
    } finally {
      if (this.#running.get(file) === run) this.#running.delete(file);
    }
  }

  async latest(item: string | undefined): Promise<GateRun[]> {
    const runs = PHASES.map((phase) => this.#fileOf({ phase, item })).map(
      (file) =>
        this.#running.get(file) ??
        readFile(file, 'utf8')
          .then<GateRun>(JSON.parse)
          .catch(() => []),
    );
    return (await Promise.all(runs)).flat();
  }

  /** Ends the commands that still run. */
  close(): void {
    this.#closing.abort();
  }

  #fileOf({ phase, item = '' }: Place): string {
    return join(this.#folder, `${phase}-${hash('sha256', item).slice(0, 16)}.json`);
  }
}
