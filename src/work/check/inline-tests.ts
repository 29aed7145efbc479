import { diffArrays } from 'diff';

/** Comments, strings and characters, in which a brace means nothing, and then the marks that do count. */
const RUST_TOKEN =
  /\/\/.*|\/\*[\s\S]*?\*\/|\br(#*)"[\s\S]*?"\1|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.[^']*|[^'\\])'|#\[[^\]"]*(?:"[^"]*"[^\]"]*)*\]|[{};]/gu;
const TEST_ATTRIBUTE = /^#\[(cfg\((all\()?test\b|(\w+::)?(rs)?test\b)/;

/** The examples in documentation that are run as tests. */
const EXAMPLES = {
  rs: /^[ \t]*\/\/[/!] ?```.*\r?\n(?:[ \t]*\/\/[/!].*\r?\n)*?[ \t]*\/\/[/!] ?```\r?\n/gm,
  py: /^[ \t]*>>> .*\r?\n(?:(?!.*("""|'''))[ \t]*\S.*\r?\n)*/gm,
};

/** The code of one version of a source file, with the tests that another version has inside it. */
export function withTestsOf(path: string, code: string, tests: string): string {
  if (path.endsWith('.py')) return withExamplesOf(code, tests, EXAMPLES.py);

  const [ours, theirs] = [splitRust(code), splitRust(tests)];
  const rest = withExamplesOf(ours.rest, theirs.rest, EXAMPLES.rs);
  if (rest === ours.rest && ours.tests === theirs.tests) return code;
  return `${rest.trimEnd()}\n${theirs.tests}`;
}

/** Parts the items that exist only under test, such as `#[cfg(test)] mod tests { … }`, from the rest. */
function splitRust(text: string): { rest: string; tests: string } {
  const parts = { rest: '', tests: '' };
  let copied = 0;
  let depth = 0;
  let attributes: number | undefined;
  let isTest = false;

  for (const { 0: token, index } of text.matchAll(RUST_TOKEN)) {
    if (depth === 0 && token.startsWith('#')) {
      attributes ??= index;
      isTest ||= TEST_ATTRIBUTE.test(token);
    }
    if (token === '{') depth++;
    if (token === '}') depth--;
    if (depth > 0 || (token !== '}' && token !== ';')) continue;

    if (isTest) {
      parts.rest += text.slice(copied, attributes).trimEnd();
      copied = index + 1;
      // The semicolon of `use a::{b, c};` belongs to the item.
      if (text[copied] === ';') copied++;
      parts.tests += `\n${text.slice(attributes, copied)}\n`;
    }
    attributes = undefined;
    isTest = false;
  }
  return { rest: parts.rest + text.slice(copied), tests: parts.tests };
}

/** An example must stay beside what it documents, so the two versions are merged line by line. */
function withExamplesOf(code: string, tests: string, example: RegExp): string {
  const examplesIn = (text: string) => text.match(example)?.join('');
  if (examplesIn(code) === examplesIn(tests)) return code;

  const MARK = '\0';
  const linesOf = (text: string) =>
    text.replace(example, (block) => block.replace(/[^\n]*\n/g, `${MARK}$&`)).split(/(?<=\n)/);

  return diffArrays(linesOf(tests), linesOf(code))
    .flatMap(({ added, removed, value }) =>
      value.filter((line) => (line.startsWith(MARK) ? !added : !removed)),
    )
    .join('')
    .replaceAll(MARK, '');
}
