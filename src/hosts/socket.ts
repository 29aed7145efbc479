import { lstatSync, mkdirSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import type { Project } from '../system/locate.js';

export const VERSION = manifest.version;

/** How long a hook waits for its reply. */
export const PATIENCE_MS = Number(process.env.FORMICARY_HOOK_TIMEOUT_MS) || 1500;

/** A connection carries one request and one response, each a JSON text that ends when its side closes. */
export interface Request {
  version: string;
  /** Left out, the request only asks whether the daemon is there. */
  event?: { host: string; cwd: string; payload: unknown };
  stop?: boolean;
}

export type Response = { kind: 'served'; pid: number; output?: object } | { kind: 'other-version' };

/** In the temporary folder, because the path of a socket may have only about 100 bytes. */
export function socketOf({ dataDir }: Project): string {
  const uid = process.getuid?.();
  const folder = join(tmpdir(), `formicary-${uid}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });

  const stats = lstatSync(folder);
  if (!stats.isDirectory() || stats.uid !== uid || stats.mode & 0o077) {
    throw new Error(`The folder ${folder} is not private to you. Remove it, or set TMPDIR to another.`);
  }
  return join(folder, `${digest(dataDir)}.sock`);
}

/** Undefined when no daemon listens. */
export function ask(socket: string, request: Request, signal?: AbortSignal): Promise<Response | undefined> {
  return new Promise((resolve, reject) => {
    let text = '';

    connect({ path: socket, signal })
      .setEncoding('utf8')
      .on('data', (chunk) => {
        text += chunk;
      })
      .on('end', () => resolve(text))
      .on('error', (error: NodeJS.ErrnoException) =>
        error.code === 'ENOENT' || error.code === 'ECONNREFUSED' ? resolve(undefined) : reject(error),
      )
      .end(JSON.stringify(request));
  }).then((text) => (text ? JSON.parse(String(text)) : undefined));
}

/** FNV-1a in 64 bits. Loading node:crypto would slow every hook. */
function digest(text: string): string {
  let hash = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(text)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return hash.toString(16);
}
