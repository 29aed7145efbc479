import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa, execaSync } from 'execa';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { parse as parseShell } from 'shell-quote';
import { expect, test } from 'vitest';
import { parse as parseYaml } from 'yaml';
import manifest from '../../package.json' with { type: 'json' };
import { settingsSchema } from '../../src/app/settings.js';
import { validate } from '../../src/base/validate.js';
import { constitutionSchema } from '../../src/council/constitution.js';
import { bareEnvironment, checkout } from '../support/command.js';
import { temporaryFolder } from '../support/folders.js';
import { allCommands } from './commands.js';

const descendants = (node) => [node, ...(node.children ?? []).flatMap(descendants)];
const nodesIn = (file) => descendants(fromMarkdown(readFileSync(join(checkout, file), 'utf8')));

const pages = execaSync('git', ['ls-files', '*.md', ':!*fixtures*'], { cwd: checkout, lines: true }).stdout;
const nodes = pages.flatMap((page) =>
  nodesIn(page).map((node) => ({ ...node, page, at: `${page}:${node.position.start.line}` })),
);
const blocks = (...languages) =>
  nodes.filter(({ type, lang }) => type === 'code' && languages.includes(lang));

test('every link within the project leads somewhere', () => {
  const slug = (heading) =>
    descendants(heading)
      .map(({ value = '' }) => value)
      .join('')
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');

  const headings = nodes.filter(({ type }) => type === 'heading');
  const broken = nodes.filter(({ url, page }) => {
    if (!url || /^\w+:/.test(url)) return false;

    const [path, anchor] = url.split('#');
    const file = path ? join(dirname(page), path) : page;
    if (!existsSync(join(checkout, file))) return true;
    return anchor && !headings.some((heading) => heading.page === file && slug(heading) === anchor);
  });

  expect(broken.map(({ at, url }) => `${at} ${url}`)).toEqual([]);
});

test('the manual stays within 18,000 words', () => {
  const manual = pages.filter((page) => dirname(page) === 'docs');
  const words = manual.flatMap((page) => readFileSync(join(checkout, page), 'utf8').match(/\S+/g));

  expect(words.length).toBeLessThanOrEqual(18_000);
});

test('every command line names a real command and its flags', async () => {
  const commands = await allCommands();
  const lines = blocks('sh', 'console').flatMap(({ value, at }) =>
    [...value.replaceAll('\\\n', '').matchAll(/^(?:\$ )?(?:npx )?formicary (.*)/gm)].map(([, line]) => ({
      at,
      line,
    })),
  );

  const wrong = lines.filter(({ line }) => {
    const tokens = parseShell(line);
    const end = tokens.findIndex((token) => token.op && token.op !== 'glob');
    const given = end < 0 ? tokens : tokens.slice(0, end);

    const known = commands.find(({ words }) => words.every((word, index) => word === given[index]));
    const flags = given.filter(
      (token) => typeof token === 'string' && /^--\w/.test(token) && token !== '--help',
    );
    return !known || flags.some((flag) => !known.command.options.some(({ long }) => long === flag));
  });

  expect(lines.length).toBeGreaterThan(5);
  expect(wrong).toEqual([]);
});

test('every example of settings or of a constitution is valid', () => {
  const examples = blocks('yaml').flatMap(({ value, at }) => {
    const parsed = parseYaml(value);
    const content =
      Array.isArray(parsed) && parsed[0].id && !parsed[0].capability ? { agents: parsed } : parsed;
    const schema = [settingsSchema, constitutionSchema].find(({ shape }) => Object.keys(content)[0] in shape);
    return schema ? [{ schema, content, at }] : [];
  });

  expect(examples.length).toBeGreaterThan(5);
  for (const { schema, content, at } of examples) expect(() => validate(schema, content, at)).not.toThrow();
});

test('every import in an example is a public export', async () => {
  const imports = blocks('js', 'ts').flatMap(({ value }) => [
    ...value.matchAll(/import \{(.*?)\} from 'formicary(.*?)'/g),
  ]);

  for (const [, names, subpath] of imports) {
    const offered = await import(join(checkout, manifest.exports[`.${subpath}`]));
    const values = names
      .split(',')
      .map((name) => name.trim())
      .filter((name) => !name.startsWith('type '));
    expect(Object.keys(offered)).toEqual(expect.arrayContaining(values));
  }
});

/** A block marked `js run` is a whole program. A comment after a `console.log` is a line that it prints. */
test.each(blocks('js').filter(({ meta }) => meta === 'run'))('the program at $at runs', async ({ value }) => {
  const cwd = temporaryFolder({ 'example.mjs': value });
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(checkout, join(cwd, 'node_modules/formicary'));

  const { stdout } = await execa(process.execPath, ['example.mjs'], {
    cwd,
    env: bareEnvironment(),
    extendEnv: false,
  });
  const promised = [...value.matchAll(/console\.log\(.*\);\s+\/\/ (.*)/g)].map(([, line]) => line);

  expect(stdout.split('\n')).toEqual(expect.arrayContaining(promised));
});
