import type { ItemStatus } from '../../app/work/shapes.js';
import type { TranscriptEntry } from '../../work/ports/store.js';
import { inert, note, oneLine, paint } from '../output.js';
import { moneyOf } from './wording.js';

const REDRAW_MS = 250;
const MAX_STEP = 400;

/** The steps of `work` as lines on stderr. On a terminal, a line for each running item stays below them. */
export class Progress {
  #live: string[] = [];

  note(text: string): void {
    this.#erase();
    note(inert(text));
    this.#draw();
  }

  entry(id: string, entry: TranscriptEntry): void {
    if (entry.kind !== 'step') return;

    this.#erase();
    note(`${paint('cyan', oneLine(id), process.stderr)}  ${oneLine(entry.text, MAX_STEP)}`);
    this.#draw();
  }

  /** Shows the items that `running` gives for as long as `work` lasts. */
  async during<Result>(running: () => Promise<ItemStatus[]>, work: Promise<Result>): Promise<Result> {
    if (!process.stderr.isTTY) return work;

    let isOver = false;
    const show = (items: readonly ItemStatus[]) => {
      this.#erase();
      this.#live = isOver ? [] : items.slice(0, (process.stderr.rows || 24) - 2).map(liveLine);
      this.#draw();
    };
    const timer = setInterval(() => running().then(show, () => undefined), REDRAW_MS);

    return work.finally(() => {
      clearInterval(timer);
      isOver = true;
      show([]);
    });
  }

  #erase(): void {
    if (this.#live.length > 0) process.stderr.write(`\u001b[${this.#live.length}A\u001b[0J`);
  }

  /** With wrapping off, so that a wide line takes one row and can be erased. */
  #draw(): void {
    if (this.#live.length > 0) process.stderr.write(`\u001b[?7l${this.#live.join('\n')}\n\u001b[?7h`);
  }
}

function liveLine(item: ItemStatus): string {
  const seconds = Math.max(0, Math.floor((Date.now() - item.since) / 1000));
  const time = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
  const facts = oneLine([item.id, item.agent, time, moneyOf(item)].filter(Boolean).join(' · '));
  const room = (process.stderr.columns || 80) - facts.length - 5;

  return `${paint('bold', `▸ ${facts}`, process.stderr)}  ${paint('dim', oneLine(item.latestStep ?? '', Math.max(1, room)), process.stderr)}`;
}
