/** One program with its arguments, unquoted. */
export interface SimpleCommand {
  words: string[];
  /** Follows `&&`, so it ran only if what came before succeeded. */
  isConditional: boolean;
}

/** Past this, a script is mostly data, and the rest is not read. */
const MAX_LENGTH = 100_000;

const HEREDOC = /(?<!<)<<-?[ \t]*\\?(['"]?)([\w.-]+)\1([^\n]*)\n(?:[^\n]*\n)*?(?:[ \t]*\2\b|[^\n]*$)/g;
const QUOTED = String.raw`'[^']*'?|"(?:\\[^]|[^"\\])*"?|\x60[^\x60]*\x60?|\\[^]`;
const SUBSTITUTION = String.raw`[$<>=]\((?:[^()]|\([^()]*\))*\)|\$\{[^{}]*\}`;
const WORD = String.raw`(?:${SUBSTITUTION}|${QUOTED}|[^\s;&|()<>])+`;
const TOKEN = new RegExp(
  [
    String.raw`\\\r?\n|#[^\n]*`,
    String.raw`(?:\d?|&)[<>]+(?!\()[&|]?[ \t]*(?:${WORD})?`,
    String.raw`(?<operator>&&\s*|\|\|\s*|\|&?\s*|[;&()\n])`,
    `(?<word>${WORD})`,
  ].join('|'),
  'g',
);

/**
 * The commands of a shell script, in order. Comments, redirections and here-documents are left out, and a
 * substitution stays inside its word, so that no data is ever taken for a command.
 */
export function splitShell(script: string): SimpleCommand[] {
  let current: SimpleCommand = { words: [], isConditional: false };
  const commands = [current];

  for (const token of script.slice(0, MAX_LENGTH).replace(HEREDOC, '$3').matchAll(TOKEN)) {
    const { word, operator } = token.groups ?? {};

    if (word) current.words.push(unquote(word));
    if (operator && current.words.length > 0) {
      current = { words: [], isConditional: operator.startsWith('&&') };
      commands.push(current);
    }
  }
  return commands.filter(({ words }) => words.length > 0);
}

function unquote(word: string): string {
  return word.replace(/'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs, '$1$2$3');
}
