/** A deep copy of plain data. Unlike `structuredClone` it shares the strings, which is most of a large output. */
export function copyOf<Data>(data: Data): Data {
  if (typeof data !== 'object' || data === null) return data;
  if (Array.isArray(data)) return data.map(copyOf) as Data;

  // Spreading first keeps a key named `__proto__` a plain key.
  const copy = { ...data };
  for (const key in copy) copy[key] = copyOf(copy[key]);
  return copy;
}
