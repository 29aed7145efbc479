/** `JSON.parse` takes any depth, and all that copies, hashes or prints the value then runs out of stack. */
export function fitsIn(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return levels > 0 && Object.values(value).every((inner) => fitsIn(levels - 1, inner));
}
