import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../base/errors.js';
import { Database } from './database.js';

/**
 * Tells live owners from dead ones. Each holds a lock on a file of its own, which the operating system
 * releases when the process ends: there is no lease to wait out, and a reused process id fools nobody.
 */
export class Owners {
  readonly #folder: string | undefined;
  readonly #name = randomUUID();
  #lock: Database | undefined;

  /** A store in memory has no folder, and no owner but this one. */
  constructor(folder: string | undefined) {
    this.#folder = folder;
  }

  /** This process's name. It counts as alive from the first call until `leave`. */
  me(): string {
    if (this.#folder && !this.#lock) {
      mkdirSync(this.#folder, { recursive: true });
      this.#lock = lock(join(this.#folder, this.#name));
    }
    return this.#name;
  }

  isAlive(name: string): boolean {
    if (!this.#folder || !existsSync(join(this.#folder, name))) return false;

    const free = tryLock(join(this.#folder, name));
    if (!free) return true;

    free.close();
    rmSync(join(this.#folder, name), { force: true });
    return false;
  }

  leave(): void {
    this.#lock?.close();
    this.#lock = undefined;
    if (this.#folder) rmSync(join(this.#folder, this.#name), { force: true });
  }
}

/** A lock on `file` that lasts until it is closed or its process ends. Nothing while another holds it. */
export function tryLock(file: string): { close(): void } | undefined {
  try {
    return lock(file);
  } catch (error) {
    if (messageOf(error).includes('is locked')) return undefined;
    throw error;
  }
}

function lock(file: string): Database {
  const database = new Database(file, 0);
  try {
    database.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}
