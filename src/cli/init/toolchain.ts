import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { jsonIn } from '../../base/json.js';

export interface Toolchain {
  test: string;
  /** What a new copy of the project needs before its tests can run. It leaves no file that git would commit. */
  setup?: string;
}

/** By the lock file that gives each away. The first that is found counts. */
const NODE_TOOLCHAINS: Record<string, Required<Toolchain>> = {
  'pnpm-lock.yaml': { test: 'pnpm test', setup: 'pnpm install --frozen-lockfile' },
  '.yarnrc.yml': { test: 'yarn test', setup: 'yarn install --immutable' },
  'yarn.lock': { test: 'yarn test', setup: 'yarn install --frozen-lockfile' },
  'bun.lock': { test: 'bun run test', setup: 'bun install --frozen-lockfile' },
  'package-lock.json': { test: 'npm test', setup: 'npm ci' },
  'npm-shrinkwrap.json': { test: 'npm test', setup: 'npm ci' },
};
const WITHOUT_LOCK = { test: 'npm test', setup: 'npm install --no-package-lock' };
const IGNORE_PACKAGES = "mkdir -p node_modules && echo '*' > node_modules/.gitignore";

const OTHER_TOOLCHAINS: Record<string, Toolchain> = {
  'Cargo.toml': { test: 'cargo test' },
  'go.mod': { test: 'go test ./...' },
  'uv.lock': { test: 'uv run --frozen pytest' },
  gradlew: { test: './gradlew test' },
  'pom.xml': { test: 'mvn --batch-mode test' },
};
const PYTHON_FILES = ['pytest.ini', 'pyproject.toml', 'setup.py', 'tox.ini'];

const manifestSchema = z.object({
  // `npm init` writes one that only complains.
  scripts: z.object({ test: z.string().refine((script) => !script.includes('no test specified')) }),
  dependencies: z.looseObject({}).optional(),
  devDependencies: z.looseObject({}).optional(),
  workspaces: z.unknown().optional(),
});

/** A guess at how a project runs its tests, for a person to confirm. */
export function toolchainOf(root: string): Toolchain | undefined {
  const known = nodeToolchainOf(root) ?? firstIn(root, OTHER_TOOLCHAINS);
  if (known) return known;

  if (PYTHON_FILES.some((file) => existsSync(join(root, file)))) {
    // Otherwise an editable install would have the tests import the person's checkout, not the copy.
    return { test: `python3 -B -m pytest${existsSync(join(root, 'src')) ? ' -o pythonpath=src' : ''}` };
  }
  return /^test\s*:/m.test(textOf(join(root, 'Makefile'))) ? { test: 'make test' } : undefined;
}

function nodeToolchainOf(root: string): Toolchain | undefined {
  const manifest = manifestSchema.safeParse(jsonIn(textOf(join(root, 'package.json')))).data;
  if (!manifest) return undefined;

  const locked = firstIn(root, NODE_TOOLCHAINS);
  const hasPackages = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies }).length > 0;
  if (!locked && !hasPackages && !manifest.workspaces) return { test: WITHOUT_LOCK.test };

  const { test, setup } = locked ?? WITHOUT_LOCK;
  const needsIgnoring = hasPackages && !isIgnored(root, 'node_modules/');
  return { test, setup: needsIgnoring ? `${setup} && ${IGNORE_PACKAGES}` : setup };
}

/** A file that git ignores, as many libraries do their lock file, will not be in a copy of the project. */
function firstIn<Value>(root: string, byFile: Record<string, Value>): Value | undefined {
  return Object.entries(byFile).find(([file]) => existsSync(join(root, file)) && !isIgnored(root, file))?.[1];
}

function isIgnored(root: string, path: string): boolean {
  return spawnSync('git', ['check-ignore', '--quiet', path], { cwd: root }).status === 0;
}

function textOf(file: string): string {
  return existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : '';
}
