export const MARK = '[redacted]';

const SECRET_NAME =
  '(?:pass(?:word|wd|phrase)|pwd|secret|token|credentials?|(?:api|access|private|account|secret)[ _-]?key)';
const VALUE = `(?:"[^"\\n]*"|'[^'\\n]*'|[^\\s"',;&]+)`;

/** Forms that only keys have. A pattern's first group is what leads up to the secret, and stays. */
const KEYS = [
  /()-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:(?:\s|\\[rn]|[+"'-]){1,20}[A-Za-z\d/][A-Za-z\d+/=]{15,}(?![A-Za-z\d+/=]))+(?:[A-Za-z\d+/=\s\\"'-]{0,40}?-----END [A-Z ]{0,40}-----)?/g,
  /()(?<![\w-])(?:sk-(?:ant|proj|or|svcacct)-|[sr]k_(?:live|test)_|github_pat_|glpat-|xox[a-z]-|pypi-AgE|whsec_|AIza|ya29\.)(?=[\w-]{0,80}\d)[\w-]{16,}/g,
  /()(?<![\w-])(?:sk-|gh[pousr]_|npm_|hf_)[A-Za-z\d]{24,}/g,
  /()\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g,
  /()\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,}/g,
  /(:\/\/[^\s:/@]{0,200}:)(?=[^\s/@]{0,200}\d)[^\s/@$<{]{8,200}(?=@)/g,
  /(\bBearer )(?=[\w.~+/-]{0,80}\d)[\w.~+/=-]{20,}/g,
];

/** Forms that secrets often have, and so does code. */
const LIKELY_SECRETS = [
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

/** Replaces only what can be nothing but a key, so that code, diffs and hashes stay as they are. */
export function redactKeys(text: string): string {
  return without(KEYS, text);
}

/** Replaces all that may be a key, token or password, hashes too. A secret in plain words passes. */
export function redact(text: string): string {
  const withoutKnown = without(LIKELY_SECRETS, text);
  return withoutKnown.replace(/[\w+/=-]{24,}/g, (word) => (looksRandom(word) ? MARK : word));
}

function without(patterns: readonly RegExp[], text: string): string {
  return patterns.reduce((rest, pattern) => rest.replace(pattern, `$1${MARK}`), text);
}

/** Names and paths change between letters and digits now and then; keys do so all the time. */
function looksRandom(word: string): boolean {
  const changes = word.match(/[a-z]\d|\d[a-z]/gi)?.length ?? 0;
  return changes >= 4;
}
