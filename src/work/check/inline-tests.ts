import { diffArrays } from 'diff';

/** Comments, strings and characters, in which a brace means nothing, and then the marks that do count. */
const RUST_TOKEN =
  /\/\/.*|\/\*[\s\S]*?\*\/|\br(#*)"[\s\S]*?"\1|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.[^']*|[^'\\])'|#\[[^\]"]*(?:"[^"]*"[^\]"]*)*\]|[{};]/gu;
const TEST_ATTRIBUTE = /^#\[(cfg\((all\()?test\b|(\w+::)?(rs)?test\b)/;

const RUST_EXAMPLE = /^[ \t]*\/\/[/!] ?```.*\r?\n(?:[ \t]*\/\/[/!].*\r?\n)*?[ \t]*\/\/[/!] ?```\r?\n/gm;
const PYTHON_EXAMPLE = /^[ \t]*>>> .*\r?\n(?:(?!.*(?:"""|'''))[ \t]*\S.*\r?\n)*/gm;
const VITEST_BLOCK = /^if \(import\.meta\.vitest\) \{\r?\n[\s\S]*?^\}\r?\n/gm;

/** Starts each line that belongs to a test, while two versions are merged. */
const MARK = '\0';
const marked = (lines: string) => lines.replace(/[^\n]*\n|[^\n]+/g, `${MARK}$&`);

/** The code of one version of a source file, with the tests that another version has inside it. */
export function withTestsOf(path: string, code: string, tests: string): string {
  if (path.endsWith('.rs')) {
    const [ours, theirs] = [splitRust(code), splitRust(tests)];
    const rest = merged(ours.rest.replace(RUST_EXAMPLE, marked), theirs.rest.replace(RUST_EXAMPLE, marked));
    if (rest === undefined && ours.tests === theirs.tests) return code;
    return `${(rest ?? ours.rest.replaceAll(MARK, '')).trimEnd()}\n${theirs.tests}`;
  }

  const block = path.endsWith('.py') ? PYTHON_EXAMPLE : VITEST_BLOCK;
  return merged(code.replace(block, marked), tests.replace(block, marked)) ?? code;
}

/**
 * Takes out the items that exist only under test, such as `#[cfg(test)] mod tests { … }`. One that lies inside
 * another item has to stay there, and is marked.
 */
function splitRust(text: string): { rest: string; tests: string } {
  const parts = { rest: '', tests: '' };
  let copied = 0;
  let depth = 0;
  let attributes: number | undefined;
  let test: { start: number; depth: number } | undefined;

  for (const { 0: token, index } of text.matchAll(RUST_TOKEN)) {
    if (token.startsWith('#')) attributes ??= index;
    if (TEST_ATTRIBUTE.test(token)) test ??= { start: attributes ?? index, depth };
    if (!'{};'.includes(token)) continue;

    attributes = undefined;
    if (token !== ';') depth += token === '{' ? 1 : -1;
    if (!test || depth > test.depth) continue;

    // An attribute on a field ends with no mark of its own. Such a field stays with the code.
    if (depth === test.depth) {
      const end = index + (/^.;?[ \t]*\r?\n?/.exec(text.slice(index, index + 80))?.[0].length ?? 1);
      const item = text.slice(test.start, end);

      parts.rest += text.slice(copied, test.start).replace(/[ \t]+$/, '');
      if (depth === 0) parts.tests += `\n${item.trimEnd()}\n`;
      else parts.rest += marked(item);
      copied = end;
    }
    test = undefined;
  }
  return { rest: parts.rest + text.slice(copied), tests: parts.tests };
}

/** The unmarked lines of `code`, with the marked ones of `tests` in their places. Nothing if it has those already. */
function merged(code: string, tests: string): string | undefined {
  const [ours, theirs] = [code.split(/(?<=\n)/), tests.split(/(?<=\n)/)];
  const isTest = (line: string) => line.startsWith(MARK);
  if (ours.filter(isTest).join('') === theirs.filter(isTest).join('')) return undefined;

  return diffArrays(theirs, ours)
    .flatMap(({ added, removed, value }) => value.filter((line) => (isTest(line) ? !added : !removed)))
    .join('')
    .replaceAll(MARK, '');
}
