import { hash } from 'node:crypto';

/** Hosts allow 64 characters, and the longest prefix that they add is `mcp__formicary__`. */
const MAX_LENGTH = 48;
const MAX_SERVER_PART = 12;
const HASH_LENGTH = 8;

/** No double or final underscore, so the first `__` of a plain name always ends the server's part. */
const PLAIN_SERVER = /^[a-z][a-z\d-]*(_[a-z\d-]+)*$/i;
const PLAIN_NAME = /^[\w-]+$/;

/**
 * What a server's tool or prompt is called in the gateway. It depends on these two names alone, so adding a
 * server renames nothing. A name that had to be altered ends in a hash, and never holds `__`.
 */
export function exposedName(server: string, name: string): string {
  const plain = `${server}__${name}`;
  if (PLAIN_SERVER.test(server) && PLAIN_NAME.test(name) && plain.length <= MAX_LENGTH) return plain;

  const mark = hash('sha256', JSON.stringify([server, name])).slice(0, HASH_LENGTH);
  const readable = `${server.slice(0, MAX_SERVER_PART)}_${name}`.replace(/^(?![a-z])/i, 'x_');

  return `${readable.slice(0, MAX_LENGTH - HASH_LENGTH - 1)}_${mark}`.replace(/[^a-z\d-]+/gi, '_');
}
