import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import type { MiddlewareHandler } from 'hono';
import { getMimeType } from 'hono/utils/mime';

const NOT_BUILT = 'The Observatory is not built. Run `npm run build`, and start the server again.';

/** Serves the built page from memory, so no path in a request ever reaches the file system. */
export function observatory(folder: string): MiddlewareHandler {
  const files = readFiles(folder);

  return async (c, next) => {
    const path = c.req.path === '/' ? 'index.html' : c.req.path.slice(1);
    const bytes = files.get(path);
    if (!bytes && path === 'index.html') return c.text(NOT_BUILT, 404);
    if (!bytes) return next();

    // The names of assets hold a hash of their content.
    c.header('cache-control', path.startsWith('assets/') ? 'max-age=31536000, immutable' : 'no-cache');
    c.header('content-type', getMimeType(path) ?? 'application/octet-stream');
    return c.body(bytes);
  };
}

function readFiles(folder: string): Map<string, Uint8Array<ArrayBuffer>> {
  const entries = existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
  const paths = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));

  return new Map(paths.map((path) => [relative(folder, path).replaceAll(sep, '/'), readFileSync(path)]));
}
