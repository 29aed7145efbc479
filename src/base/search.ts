/** Tells whether some texts hold, between them, every word of `search`, in any letter case. */
export function matcherOf(search = ''): (...texts: (string | undefined)[]) => boolean {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return () => true;

  return (...texts) => {
    const all = texts.join('\n').toLowerCase();
    return words.every((word) => all.includes(word));
  };
}
