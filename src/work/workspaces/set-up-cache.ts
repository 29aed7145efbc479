import { hash, randomUUID } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Checkout } from '../../system/checkout.js';
import { runToEnd } from '../../system/process-group.js';

const MAX_ENTRIES = 3;

/** The files that decide what a package manager installs. */
const MANIFESTS = new RegExp(
  String.raw`(^|/)(package\.json|[\w-]*[.-]lock(b|\.json|\.yaml)?|npm-shrinkwrap\.json|pnpm-workspace\.yaml|\.(npm|yarn|nvm)rc(\.yml)?|` +
    String.raw`pyproject\.toml|setup\.(py|cfg)|(requirements|constraints)[^/]*\.(txt|in)|Pipfile|Cargo\.toml|go\.(mod|sum|work)|` +
    String.raw`Gemfile|composer\.json|mix\.exs|pom\.xml|Makefile|[^/]*\.(gemspec|gradle|gradle\.kts|prisma))$|(^|/)(patches|requirements)/`,
  'i',
);

/** The folders that hold what it has installed. Anything else that a set-up makes may be built from the source. */
const INSTALLED =
  /(^|\/)(node_modules|\.?venv|vendor|deps|Pods|\.bundle|\.yarn|\.pnp\.[\w.]+|[^/]+\.egg-info|__pycache__|\.husky\/_)\/?$/;

export interface Keys {
  byManifests: string;
  byAllFiles: string;
}

interface Entry {
  /** Where it was made. */
  folder: string;
  paths: string[];
  /** The files and links that name that folder, as a virtual environment's do. */
  mentions: string[];
  links: string[];
}

/**
 * What set-ups have made. Installed packages are reused while the manifests stay the same, and anything else only for
 * the very same files. Each workspace gets a copy, so that none can change another's.
 */
export class SetUpCache {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** A script that the command names counts as a manifest. */
  async keysOf(checkout: Checkout, command: string, copied: readonly string[]): Promise<Keys> {
    const listing = await checkout.list('--stage');
    const words = command.split(/[\s'";&|<>()]+/).map((word) => word.replace(/^\.\//, ''));
    const manifests = listing.filter((entry) => {
      const path = entry.slice(entry.indexOf('\t') + 1);
      return MANIFESTS.test(path) || words.some((word) => `/${path}`.endsWith(`/${word}`));
    });

    const terms = [command, process.version, copied.map((path) => statSync(path).mtimeMs)];
    const keyOf = (entries: string[]) => hash('sha256', JSON.stringify([terms, entries])).slice(0, 24);
    return { byManifests: `m${keyOf(manifests)}`, byAllFiles: `a${keyOf(listing)}` };
  }

  /** False where there is nothing to reuse, or `isBarred` refuses a path. */
  async restore(keys: Keys, folder: string, isBarred: (path: string) => boolean): Promise<boolean> {
    const stored = Object.values(keys)
      .map((key) => join(this.#folder, key))
      .find((each) => existsSync(each));
    if (!stored) return false;

    const entry: Entry = JSON.parse(readFileSync(join(stored, 'entry.json'), 'utf8'));
    if (entry.paths.some((path) => existsSync(join(folder, path)) || isBarred(join(folder, path))))
      return false;

    utimesSync(stored, new Date(), new Date());
    await copyAll(entry.paths, join(stored, 'files'), folder);

    for (const file of entry.mentions.map((path) => join(folder, path))) {
      const [before, after] = [entry.folder, folder].map((path) => Buffer.from(path).toString('latin1')) as [
        string,
        string,
      ];
      writeFileSync(file, readFileSync(file, 'latin1').split(before).join(after), 'latin1');
    }
    for (const link of entry.links.map((path) => join(folder, path))) {
      const target = folder + readlinkSync(link).slice(entry.folder.length);
      rmSync(link);
      symlinkSync(target, link);
    }
    return true;
  }

  /** A set-up that fills submodules has made more than ignored files, and runs each time. */
  async store(keys: Keys, checkout: Checkout, copies: readonly string[]): Promise<void> {
    const { folder } = checkout;
    if (existsSync(join(folder, '.git', 'modules'))) return;

    const ignored = await checkout.list('--others', '--ignored', '--exclude-standard', '--directory');
    const paths = outermost(ignored.map((path) => path.replace(/\/$/, ''))).filter(
      (path) => !copies.includes(path),
    );
    const search = async (...line: string[]) =>
      paths.length > 0
        ? (await runToEnd(line, { cwd: folder, maxOutputBytes: 2 ** 28 })).stdout.split('\0').filter(Boolean)
        : [];

    const within = paths.map((path) => `./${path}`);
    const mentions = await search(
      'find',
      ...within,
      '-type',
      'f',
      '-exec',
      'grep',
      '-lF',
      '--null',
      '-e',
      folder,
      '{}',
      '+',
    );
    const absolute = await search('find', ...within, '-type', 'l', '-lname', '/*', '-print0');
    const links = absolute.filter((link) => readlinkSync(join(folder, link)).startsWith(folder));

    // pip notes each package that it installed from a folder. Unless that is editable, it is a copy of the source.
    const holdsSource = mentions.some(
      (file) =>
        file.endsWith('direct_url.json') &&
        !/"editable":\s*true/.test(readFileSync(join(folder, file), 'utf8')),
    );
    const key =
      !holdsSource && paths.every((path) => INSTALLED.test(path)) ? keys.byManifests : keys.byAllFiles;

    const unfinished = join(this.#folder, randomUUID());
    mkdirSync(join(unfinished, 'files'), { recursive: true });
    await copyAll(paths, folder, join(unfinished, 'files'));
    writeFileSync(
      join(unfinished, 'entry.json'),
      JSON.stringify({ folder, paths, mentions, links } satisfies Entry),
    );

    if (existsSync(join(this.#folder, key))) await rm(unfinished, { recursive: true });
    else renameSync(unfinished, join(this.#folder, key));
    await this.#evict();
  }

  async #evict(): Promise<void> {
    const entries = readdirSync(this.#folder).map((name) => join(this.#folder, name));
    const usedAt = new Map(
      entries.map((entry) => [entry, statSync(entry, { throwIfNoEntry: false })?.mtimeMs ?? 0]),
    );
    const isIdle = (entry: string) => Date.now() - (usedAt.get(entry) ?? 0) > 10 * 60_000;

    const oldest = entries.sort((a, b) => (usedAt.get(b) ?? 0) - (usedAt.get(a) ?? 0)).slice(MAX_ENTRIES);
    for (const entry of oldest.filter(isIdle)) await rm(entry, { recursive: true, force: true });
  }
}

/** Git lists a folder that holds only ignored files, and then those files too. */
function outermost(paths: readonly string[]): string[] {
  return paths.filter((path) => !paths.some((other) => path.startsWith(`${other}/`)));
}

/** `cp` is several times as quick as Node's own on a large folder of packages. */
async function copyAll(paths: readonly string[], from: string, to: string): Promise<void> {
  for (const path of paths) {
    mkdirSync(dirname(join(to, path)), { recursive: true });
    const run = await runToEnd(['cp', '-pRP', join(from, path), join(to, path)]);
    if (run.kind !== 'exited' || run.code !== 0)
      throw new Error(`${path} could not be copied: ${run.stderr}`);
  }
}
