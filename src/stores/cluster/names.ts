/** A name as it is kept in a key or a column. Neither holds every string: NUL and half a surrogate pair get escapes. */
export function escaped(name: string): string {
  return JSON.stringify(name).slice(1, -1);
}

export function unescaped(kept: string): string {
  return JSON.parse(`"${kept}"`);
}
