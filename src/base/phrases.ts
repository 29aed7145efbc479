/** "1 task", "2 capabilities" */
export function counted(count: number, noun: string): string {
  const plural = /[^aeiou]y$/.test(noun) ? `${noun.slice(0, -1)}ies` : `${noun}s`;
  return `${count} ${count === 1 ? noun : plural}`;
}

export const percent = (share: number) => `${Math.round(100 * share)}%`;

export const megabytes = (bytes: number) => `${(bytes / 1e6).toFixed(1)} MB`;

export function dollars(usd: number): string {
  return `$${usd > 0 && usd < 0.01 ? Number(usd.toPrecision(2)) : usd.toFixed(2)}`;
}

export function because(text: string, reason: string | undefined): string {
  return reason ? `${text}: ${reason}` : text;
}

/** Leaves out the empty ones. */
export function paragraphs(...texts: (string | undefined)[]): string {
  return texts.filter(Boolean).join('\n\n');
}

export function shortened(text: string, length: number): string {
  const letters = [...text];
  return letters.length > length ? `${letters.slice(0, length - 1).join('')}…` : text;
}
