import { createScanner, findNodeAtLocation, type JSONPath, type Node, parseTree } from 'jsonc-parser';

// jsonc-parser's own `modify` reformats the lines that it touches. These edits only add or take away their
// own bytes, so that removing what was appended gives back the file exactly.

export function treeOf(text: string): Node {
  return parseTree(text, [], { allowTrailingComma: true }) as Node;
}

/** Appends `value` to the list at `path`, making the list and its parents where they are missing. */
export function appendAt(text: string, path: readonly string[], value: unknown): string {
  const tree = treeOf(text);
  let depth = path.length;
  while (!findNodeAtLocation(tree, path.slice(0, depth))) depth -= 1;

  const container = findNodeAtLocation(tree, path.slice(0, depth)) as Node;
  const [key, ...missing] = path.slice(depth);
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const nested = missing.reduceRight<unknown>((inner, name) => ({ [name]: inner }), [value]);
  const entry = key ? `"${key}": ${JSON.stringify(nested, null, unit)}` : JSON.stringify(value, null, unit);

  const lineBreak = `${text.includes('\r\n') ? '\r\n' : '\n'}${unit.repeat(depth)}`;
  const lines = `\n${entry}`.replaceAll('\n', `${lineBreak}${unit}`);
  const close = container.offset + container.length - 1;
  const end = text.slice(0, close).trimEnd().length;
  const last = container.children?.at(-1);

  if (!last) return splice(text, end, end, end === close ? lines + lineBreak : lines);
  if (commaAfter(text, last) !== undefined) return splice(text, end, end, `${lines},`);
  return splice(splice(text, end, end, lines), endOf(last), endOf(last), ',');
}

/** Removes the list item or property at `path`, with its comma. */
export function removeAt(text: string, path: JSONPath): string {
  const value = findNodeAtLocation(treeOf(text), path) as Node;
  const entry = value.parent?.type === 'property' ? value.parent : value;
  const siblings = entry.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(entry) - 1];
  const comma = commaAfter(text, entry) ?? (previous && commaAfter(text, previous));

  // The comma is blanked first, so that no offset moves.
  const marked = comma === undefined ? text : splice(text, comma, comma + 1, '\0');
  const before = marked.slice(0, entry.offset);
  const after = marked.slice(endOf(entry));

  // A line comment before the entry needs its line break, unless another follows.
  const gap = before.slice(previous ? endOf(previous) : entry.parent?.offset);
  const needsBreak = gap.includes('//') && !/^\0?[ \t]*\r?\n/.test(after);
  return ((needsBreak ? before : before.trimEnd()) + after).replace('\0', '');
}

/** Whether the list or object at `path` holds nothing, not even a comment. */
export function isEmptyAt(text: string, path: JSONPath): boolean {
  const node = findNodeAtLocation(treeOf(text), path) as Node;
  return text.slice(node.offset + 1, endOf(node) - 1).trim() === '';
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();

  const offset = scanner.getTokenOffset();
  return text[offset] === ',' ? offset : undefined;
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

function splice(text: string, start: number, end: number, insert = ''): string {
  return text.slice(0, start) + insert + text.slice(end);
}
