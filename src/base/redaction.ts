const MARK = '[redacted]';

const SECRET_NAME =
  '(?:pass(?:word|wd|phrase)|pwd|secret|token|credentials?|(?:api|access|private|account|secret)[ _-]?key)';
const VALUE = `(?:"[^"\\n]*"|'[^'\\n]*'|[^\\s"',;&]+)`;

/** A pattern's first group, if it has one, is what leads up to the secret, and stays. */
const SECRETS = [
  /()-----BEGIN [A-Z ]{0,30}PRIVATE KEY[\s\S]*?(?:-----END [A-Z ]{0,40}-----|$)/g,
  /(:\/\/[^\s:/@]{0,200}:)[^\s/]{1,200}(?=@)/g,
  /(\b(?:Bearer|Basic)\s)(?=[\w.~+/-]*[\d=])[\w.~+/=-]{8,}/g,
  /(\b(?:Authorization|Cookie)["']?: ?)[^\n"']+/gi,
  new RegExp(`(${SECRET_NAME}(?:_\\w{1,30})?["']?[ \\t]{0,3}[:=][ \\t]{0,3})${VALUE}`, 'gi'),
  new RegExp(`(--[\\w-]{0,30}${SECRET_NAME} )${VALUE}`, 'gi'),
  new RegExp(`(${SECRET_NAME} (?:is |was |to )?)(?=\\S{0,40}[\\d"'])(?=\\S{6})${VALUE}`, 'gi'),
  /()\b(?:[spr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|pypi-|whsec_|AIza|ya29\.)[\w-]{16,}/g,
  /()\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g,
  /()\beyJ[\w-]{8,}(?:\.[\w-]*){0,4}/g,
];

/** Replaces what looks like a key, token or password. It is a net with holes: a secret in plain words passes. */
export function redact(text: string): string {
  const withoutKnown = SECRETS.reduce((rest, pattern) => rest.replace(pattern, `$1${MARK}`), text);
  return withoutKnown.replace(/[\w+/=-]{24,}/g, (word) => (looksRandom(word) ? MARK : word));
}

/** Names and paths change between letters and digits now and then; keys do so all the time. */
function looksRandom(word: string): boolean {
  const changes = word.match(/[a-z]\d|\d[a-z]/gi)?.length ?? 0;
  return changes >= 4;
}
