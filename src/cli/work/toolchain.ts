import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export interface Toolchain {
  test: string;
  /** What a new worktree needs before the tests can run. */
  setup?: string;
}

/** By the file that gives each away. The first that is found counts. */
const NODE_TOOLCHAINS: Record<string, Toolchain> = {
  'pnpm-lock.yaml': { test: 'pnpm test', setup: 'pnpm install --frozen-lockfile' },
  'yarn.lock': { test: 'yarn test', setup: 'yarn install --frozen-lockfile' },
  'package-lock.json': { test: 'npm test', setup: 'npm ci' },
  'package.json': { test: 'npm test' },
};

const OTHER_TOOLCHAINS: Record<string, Toolchain> = {
  'Cargo.toml': { test: 'cargo test' },
  'go.mod': { test: 'go test ./...' },
  'uv.lock': { test: 'uv run pytest' },
  'pytest.ini': { test: 'pytest' },
  'pyproject.toml': { test: 'pytest' },
};

/** A guess at how a project runs its tests, for a person to confirm. */
export function toolchainOf(root: string): Toolchain | undefined {
  const known = { ...(hasTestScript(root) && NODE_TOOLCHAINS), ...OTHER_TOOLCHAINS };
  return Object.entries(known).find(([file]) => existsSync(join(root, file)))?.[1];
}

/** `npm init` writes one that only complains. */
function hasTestScript(root: string): boolean {
  const file = join(root, 'package.json');
  return existsSync(file) && /"test"\s*:\s*"(?!echo \\"Error: no test)/.test(readFileSync(file, 'utf8'));
}
