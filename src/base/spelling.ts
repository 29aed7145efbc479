const MAX_TYPOS = 2;

/** The choice that `word` is most likely a misspelling of, if any is close. */
export function nearest(word: string, choices: readonly string[]): string | undefined {
  return choices
    .filter((choice) => Math.abs(choice.length - word.length) <= MAX_TYPOS)
    .map((choice) => ({ choice, typos: editDistance(word.toLowerCase(), choice.toLowerCase()) }))
    .filter(({ choice, typos }) => typos <= Math.min(MAX_TYPOS, choice.length / 2.5))
    .sort((a, b) => a.typos - b.typos)[0]?.choice;
}

function editDistance(from: string, to: string): number {
  let above = Array.from({ length: to.length + 1 }, (_, column) => column);

  for (let line = 1; line <= from.length; line++) {
    const row = [line];
    for (let column = 1; column <= to.length; column++) {
      const replace = (above[column - 1] ?? 0) + (from[line - 1] === to[column - 1] ? 0 : 1);
      row.push(Math.min(replace, (above[column] ?? 0) + 1, (row[column - 1] ?? 0) + 1));
    }
    above = row;
  }
  return above[to.length] ?? 0;
}
