import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { redactKeys } from '../base/redaction.js';
import { isSecretName, type Secret, Secrets } from '../base/secrets.js';
import { Git } from '../system/git.js';
import type { Project } from '../system/locate.js';

const MAX_FILE_BYTES = 256_000;
/** A copied folder with more entries than this holds packages or data, and no settings. */
const MAX_FOLDER_ENTRIES = 200;

/** `NAME=value` or `name: value`, as .env, INI, YAML, TOML and JSON write it. */
const ASSIGNMENT =
  /([\w.-]+)["']?[ \t]*(?:=|:(?!\/\/))[ \t]*(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|([^\s{[].*))/g;

/** Whatever their names say: a number, a path, another variable, an address, and what stands in for a secret. */
const PLAIN_VALUES = [
  /^\d{1,7}$/,
  /^[~.]{0,2}(\/[\w.-]+){2,}$/,
  /^\$\{?[A-Z_\d]+\}?$/,
  /^https?:\/\/[^/?]+[a-z/._-]*$/,
  /^(password|secret|change[-_]?me|example|placeholder|testing|development|required|enabled|disabled|postgres)$/i,
];

/** The names of variables are looked for in all of the settings. */
interface SecretSettings {
  work?: { copy?: readonly string[] };
}

/**
 * The secrets in our environment, whether or not they are passed on, and in the files of `work.copy`.
 * A word that the repository holds already, such as the password of a test database, is no secret.
 */
export async function knownSecrets({ root }: Project, settings: SecretSettings): Promise<Secrets> {
  const keys = keyVariablesIn(settings);
  const passedOn = namesIn(settings, /^env$/);

  const inEnvironment = Object.entries(process.env).flatMap(([name, value = '']) =>
    keys.includes(name) ? [{ name, value }] : secretsIn(name, value, { isSuspect: passedOn.includes(name) }),
  );
  const inFiles = (settings.work?.copy ?? [])
    .flatMap((path) => filesAt(join(root, path)))
    .flatMap((file) => secretsInFile(file, relative(root, file)));

  const secrets = [...inEnvironment, ...inFiles].filter(({ value }) => value.length > 5);
  const committed = await committedAmong(secrets, root);
  return new Secrets(secrets.filter(({ value }) => !committed.includes(value)));
}

/** The names of the secrets whose values a change adds: to any file, binary ones too, or to a file's name. */
export async function secretsAdded(
  git: Git,
  secrets: Secrets,
  { from, to }: { from: string; to: string },
): Promise<string[]> {
  if (secrets.isEmpty) return [];

  const plain = [
    '--text',
    '--no-textconv',
    '--no-ext-diff',
    '--no-renames',
    '--diff-filter=d',
    '--unified=0',
  ];
  const patch = await git.run(['diff-tree', '-r', ...plain, from, to]);
  return secrets.heldIn(patch.replace(/(?<=\n)(-|@@)[^\n]*/g, '').replaceAll('\n+', '\n'));
}

/** The variables that settings such as `keyEnv` and `tokenEnv` name. */
function keyVariablesIn(settings: object): string[] {
  return namesIn(settings, /.Env$/);
}

function namesIn(settings: unknown, key: RegExp): string[] {
  if (typeof settings !== 'object' || settings === null) return [];

  return Object.entries(settings).flatMap(([name, value]) =>
    key.test(name) ? [value].flat().filter((each) => typeof each === 'string') : namesIn(value, key),
  );
}

/** `isSuspect` is for a place where secrets are kept, so that a value there may be one whatever its name. */
function secretsIn(name: string, value: string, { isSuspect }: { isSuspect: boolean }): Secret[] {
  const [, user = '', password] = /:\/\/([^\s:/@]*)(?::([^\s/]+))?@/.exec(value) ?? [];
  const logIn = password ?? (user.length >= 12 ? user : undefined);
  if (PLAIN_VALUES.some((plain) => plain.test(logIn ?? value))) return [];
  if (logIn) return [{ name, value: logIn }];

  if (isSecretName(name) || redactKeys(value) !== value || (isSuspect && looksRandom(value)))
    return [{ name, value }];
  return isSuspect && /^[^\s.:/]{12,}$/.test(value) ? [{ name, value, isDoubtful: true }] : [];
}

function looksRandom(value: string): boolean {
  const words = value.match(/[A-Za-z\d]{8,}/g) ?? [];
  return words.some((word) => (word.match(/[a-z](?=\d)|\d(?=[a-z])/gi)?.length ?? 0) >= 3);
}

function secretsInFile(file: string, place: string): Secret[] {
  const text = readFileSync(file, 'utf8');
  if (text.includes('\0')) return [];

  const assigned = [...text.matchAll(ASSIGNMENT)].flatMap(([, name = '', double, single, bare = '']) =>
    secretsIn(name, double ?? single ?? bare.replace(/\s+#.*/, '').trim(), { isSuspect: true }),
  );
  // A line of a private key, or a file that is nothing but a token.
  const isKey = text.includes('PRIVATE KEY') || /^[^\s=]{12,}=*$/.test(text.trim());
  const lines = isKey ? text.split(/\s+|\\n/).filter((line) => /^[\w+/=.~-]{12,}$/.test(line)) : [];

  return [
    ...assigned.map((secret) => ({ ...secret, name: `${secret.name} of ${place}` })),
    ...lines.map((value) => ({ name: place, value })),
  ];
}

function filesAt(path: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.isFile() && stats.size <= MAX_FILE_BYTES ? [path] : [];
  if (/[/\\](node_modules|\.?venv|vendor|target|dist|build|\.git)[/\\]?$/.test(path)) return [];

  const entries = readdirSync(path, { withFileTypes: true });
  if (entries.length > MAX_FOLDER_ENTRIES) return [];
  return entries.filter((entry) => !entry.isSymbolicLink()).flatMap(({ name }) => filesAt(join(path, name)));
}

/** The values go to git on its input, since any user of the machine can read a command line. */
async function committedAmong(secrets: readonly Secret[], root: string): Promise<string[]> {
  const values = secrets.map(({ value }) => value).filter((value) => !value.includes('\n'));
  if (values.length === 0) return [];

  const search = ['grep', '-I', '-h', '--only-matching', '--no-line-number', '--no-column', '--no-color'];
  const { stdout } = await new Git(root).attempt([...search, '-F', '-f', '-', 'HEAD', '--', ':/'], {
    input: values.join('\n'),
  });
  return stdout.split('\n');
}
