/** Whether two paths or globs may name one file. Globs are compared up to their first wildcard. */
export function mayOverlap(a: string, b: string): boolean {
  const [first, second] = [fixedPart(a), fixedPart(b)];
  return first.startsWith(second) || second.startsWith(first);
}

/** What every path that the pattern matches begins with. A plain path ends in a slash, since it may be a folder. */
export function fixedPart(pattern: string): string {
  const path = pattern.replaceAll('\\', '/').replace(/^\.(\/|$)/, '');
  const wildcard = path.search(/[*?{]/);
  return wildcard >= 0 || path === '' ? path.slice(0, Math.max(wildcard, 0)) : path.replace(/\/?$/, '/');
}
