import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as toml from 'smol-toml';

type Table = Record<string, unknown>;

interface Format {
  parse(text: string): unknown;
  stringify(table: Table): string;
  /** The keys that say what the product is and needs. Any other may steer the tests. */
  product: string;
}

const json = {
  parse: (text: string): unknown => JSON.parse(text),
  stringify: (table: Table) => `${JSON.stringify(table, null, 2)}\n`,
};

const FORMATS = new Map<string, Format>(
  Object.entries({
    'package.json': {
      ...json,
      product: `name version description keywords license author contributors repository homepage bugs funding
        type main module browser types exports imports bin files engines sideEffects
        dependencies devDependencies peerDependencies peerDependenciesMeta optionalDependencies`,
    },
    'pyproject.toml': {
      ...toml,
      product: 'project build-system dependency-groups tool.poetry tool.setuptools tool.uv',
    },
    'Cargo.toml': {
      ...toml,
      product: `package.name package.version package.edition package.rust-version bin features target
        dependencies dev-dependencies build-dependencies workspace.dependencies workspace.package`,
    },
  }),
);

export const isManifest = (path: string) => FORMATS.has(posix.basename(path));

/**
 * A manifest is part product and part test settings. This is `ours` with the product's keys as `theirs` has them,
 * so that code which needs a new dependency can still run under main's scripts.
 */
export function withProductOf(path: string, ours: string, theirs: string): string {
  const format = FORMATS.get(posix.basename(path));
  const [merged, original, source] = [ours, ours, theirs].map(
    (text) => format && tableIn(text, format.parse),
  );
  if (!format || !merged || !source) return ours;

  for (const key of format.product.split(/\s+/)) copy(key.split('.'), source, merged);

  // A test tool that now comes from a folder, a URL or another package is no longer the same tool.
  for (const [tool, version] of Object.entries(tableAt(original, 'devDependencies') ?? {})) {
    const tools = tableAt(merged, 'devDependencies');
    if (tools && /[:/]/.test(String(tools[tool]))) tools[tool] = version;
  }

  if (isDeepStrictEqual(merged, tableIn(theirs, format.parse))) return theirs;
  return isDeepStrictEqual(merged, original) ? ours : format.stringify(merged);
}

/** The command lines that these script names run in a `package.json`. A name may end in a wildcard. */
export function scriptsIn(manifest: string, names: readonly string[]): string[] {
  const isWanted = (script: string) =>
    names.some(
      (name) => script === name || (name.endsWith('*') && script.startsWith(name.replace(/\*+$/, ''))),
    );

  return Object.entries(tableAt(tableIn(manifest, json.parse), 'scripts') ?? {})
    .filter(([script]) => isWanted(script) || isWanted(script.replace(/^(pre|post)/, '')))
    .map(([, line]) => String(line));
}

/** Undefined if the text is malformed. */
function tableIn(text: string, parse: Format['parse']): Table | undefined {
  try {
    return text.trim() ? asTable(parse(text.trimStart())) : {};
  } catch {
    return undefined;
  }
}

const asTable = (value: unknown) => (typeof value === 'object' && value ? (value as Table) : undefined);
const tableAt = (table: Table | undefined, key: string) => asTable(table?.[key]);

function copy([key = '', ...deeper]: string[], from: Table | undefined, to: Table): void {
  if (deeper.length === 0) {
    if (from?.[key] === undefined) delete to[key];
    else to[key] = from[key];
    return;
  }
  const inner = tableAt(to, key) ?? {};
  copy(deeper, tableAt(from, key), inner);
  if (Object.keys(inner).length > 0) to[key] = inner;
}
