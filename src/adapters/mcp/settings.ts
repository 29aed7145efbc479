import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, extname, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { type ParseError, parse as parseJson, printParseErrorCode } from 'jsonc-parser';
import { parse as parseToml, TomlError } from 'smol-toml';
import { z } from 'zod';
import { FormicaryError } from '../../base/errors.js';
import { check } from '../../base/validate.js';

/** One server as a host's settings name it. Variables are expanded, so this holds secrets: never store it. */
export interface McpServerSettings {
  name: string;
  address: CommandAddress | UrlAddress;
  /** The tools that the settings allow, where they list them. */
  onlyTools?: string[] | undefined;
  exceptTools: string[];
}

export interface CommandAddress {
  kind: 'command';
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd: string;
}

export interface UrlAddress {
  kind: 'http' | 'sse';
  url: string;
  headers: Record<string, string>;
}

interface Surroundings {
  /** The project's folder: where servers run, and what `${workspaceFolder}` stands for. */
  root?: string;
  env?: NodeJS.ProcessEnv;
}

/** ~/.claude.json also holds history, and grows large. */
const MAX_BYTES = 50_000_000;

const text = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const texts = z.record(z.string(), text).default({});
const names = z.array(z.string()).optional();

/** Every host's spelling of the same few things. Keys that only a host needs are let through. */
const entrySchema = z
  .object({
    type: z.string().optional(),
    disabled: z.boolean().default(false),
    enabled: z.boolean().default(true),

    command: z.string().min(1).optional(),
    args: z.array(text).default([]),
    cwd: z.string().default('.'),
    env: texts,
    envFile: z.string().optional(),
    env_vars: z
      .array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)]))
      .default([]),

    url: z.string().optional(),
    httpUrl: z.string().optional(),
    headers: texts,
    http_headers: texts,
    env_http_headers: texts,
    bearer_token_env_var: z.string().optional(),

    tools: names.catch(undefined),
    includeTools: names,
    excludeTools: names,
    enabled_tools: names,
    disabled_tools: names,
  })
  .refine(
    (entry) => !isOn(entry) || entry.command || entry.url || entry.httpUrl,
    'Give it a command or a url',
  );

type Entry = z.output<typeof entrySchema>;

const entries = z.record(z.string(), entrySchema).optional();
const fileSchema = z.object({ mcpServers: entries, servers: entries, mcp_servers: entries });

/**
 * The enabled servers in a settings file of Claude Code, Codex, Gemini CLI, Copilot, Cursor or VS Code.
 * A file that names none gives none.
 */
export function readMcpServers(file: string, surroundings: Surroundings = {}): McpServerSettings[] {
  const { root = process.cwd(), env = process.env } = surroundings;
  const content = readContent(file);

  // Claude Code keeps each project's private servers in the user's file.
  const { projects } = Object(content) as { projects?: Record<string, unknown> };
  const found = { ...entriesIn(content, file), ...entriesIn(projects?.[root] ?? {}, file) };
  const expand = expanderFor(file, { ...env, workspaceFolder: root, userHome: env.HOME ?? homedir() });

  return Object.entries(found)
    .filter(([, entry]) => isOn(entry))
    .map(([name, entry]) => ({
      name,
      address: entry.command ? commandAddress(entry, expand, root, env) : urlAddress(entry, expand, env),
      onlyTools:
        entry.includeTools ?? entry.enabled_tools ?? (entry.tools?.includes('*') ? undefined : entry.tools),
      exceptTools: entry.excludeTools ?? entry.disabled_tools ?? [],
    }));
}

export function allowsTool({ onlyTools, exceptTools }: McpServerSettings, tool: string): boolean {
  return (onlyTools?.includes(tool) ?? true) && !exceptTools.includes(tool);
}

function isOn({ enabled, disabled }: { enabled: boolean; disabled: boolean }): boolean {
  return enabled && !disabled;
}

function readContent(file: string): unknown {
  const source = readText(file);
  const refuse = (line: number, cause: string) =>
    new FormicaryError('invalid_settings', `${file}:${line}: ${cause}.`, 'Mend the file there.', {
      file,
      line,
    });

  if (isToml(file)) {
    try {
      return parseToml(source);
    } catch (error) {
      // The rest of the message quotes the file, which may hold secrets.
      throw error instanceof TomlError ? refuse(error.line, error.message.replace(/\n.*/s, '')) : error;
    }
  }

  const errors: ParseError[] = [];
  const content: unknown = parseJson(source, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return content ?? {};

  const line = source.slice(0, first.offset).split('\n').length;
  throw refuse(line, `this is not JSON (${printParseErrorCode(first.error)})`);
}

function readText(file: string): string {
  if (!existsSync(file) || statSync(file).isDirectory()) {
    throw new FormicaryError('file_missing', `There is no file at ${file}.`, 'Check the path.', { file });
  }
  if (statSync(file).size > MAX_BYTES) {
    throw new FormicaryError('invalid_settings', `${file} is over 50 MB.`, 'Shorten it.', { file });
  }
  return new TextDecoder().decode(readFileSync(file));
}

function isToml(file: string): boolean {
  return extname(file).toLowerCase() === '.toml';
}

function entriesIn(content: unknown, file: string): Record<string, Entry> {
  const result = check(fileSchema, content, 'the file');
  if (result.ok) return { ...result.value.servers, ...result.value.mcp_servers, ...result.value.mcpServers };

  // The usual wording quotes the value, which here may be a secret.
  const { path, remedy } = result.problem;
  const cause = `${file}: ${path.join('.') || 'the file'} is not valid.`;
  throw new FormicaryError('invalid_settings', cause, remedy, { file, path });
}

type Expand = (value: string) => string;

/** Codex expands nothing, and only Gemini CLI expands a `$NAME` without braces. An unset name stays as written. */
function expanderFor(file: string, variables: NodeJS.ProcessEnv): Expand {
  if (isToml(file)) return (value) => value;

  const takesBareNames = basename(file) === 'settings.json';
  return (value) =>
    value.replace(
      /\$\{(?:env:)?(\w+)(?::-([^}]*))?\}|\$(\w+)/g,
      (written, braced?: string, fallback?: string, bare = '') => {
        if (!braced) return takesBareNames ? (variables[bare] ?? written) : written;
        return fallback === undefined ? (variables[braced] ?? written) : variables[braced] || fallback;
      },
    );
}

function commandAddress(entry: Entry, expand: Expand, root: string, env: NodeJS.ProcessEnv): CommandAddress {
  const fromFile = entry.envFile ? parseEnv(readText(resolve(root, expand(entry.envFile)))) : {};
  const forwarded = Object.fromEntries(entry.env_vars.map((name) => [name, env[name]]));

  return {
    kind: 'command',
    command: expand(entry.command ?? ''),
    args: entry.args.map(expand),
    env: whereSet({ ...fromFile, ...forwarded, ...mapValues(entry.env, expand) }),
    cwd: resolve(root, expand(entry.cwd)),
  };
}

function urlAddress(entry: Entry, expand: Expand, env: NodeJS.ProcessEnv): UrlAddress {
  const token = entry.bearer_token_env_var && env[entry.bearer_token_env_var];

  return {
    kind: entry.type === 'sse' ? 'sse' : 'http',
    url: expand(entry.httpUrl ?? entry.url ?? ''),
    headers: whereSet({
      ...entry.http_headers,
      ...mapValues(entry.headers, expand),
      ...mapValues(entry.env_http_headers, (name) => env[name]),
      ...(token && { Authorization: `Bearer ${token}` }),
    }),
  };
}

function mapValues(record: Record<string, string>, change: (value: string) => string | undefined) {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}

function whereSet(record: Record<string, string | undefined>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(record).filter((pair): pair is [string, string] => pair[1] !== undefined),
  );
}
