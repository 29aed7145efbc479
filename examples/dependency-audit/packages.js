const SECTIONS = ['devDependencies', 'optionalDependencies', 'dependencies'];

/** Names and labels are strangers' text, on their way to a terminal. */
export const oneLine = (text) => text.replace(/\p{Cc}+/gu, ' ');

export const idOf = ({ name, version }) => oneLine(`${name}@${version ?? 'unknown'}`);

/** What the project's own package.json asks for. `version` is a range. */
export async function declaredPackages(read) {
  const manifest = await read.json('package.json');
  if (!manifest) throw new Error('package.json cannot be read as JSON.');

  const packages = new Map();
  for (const section of SECTIONS) {
    for (const [name, version] of Object.entries(manifest[section] ?? {})) {
      packages.set(name, { name, version, path: `node_modules/${name}`, dev: section === 'devDependencies' });
    }
  }
  return [...packages.values()];
}

/** Empty without an npm lockfile of version 2 or later. */
export async function lockedPackages(read) {
  const lockfile = await read.json('package-lock.json');

  return Object.entries(lockfile?.packages ?? {})
    .filter(([path, { link }]) => path.includes('node_modules/') && !link)
    .map(([path, { name, version, dev = false, license }]) => {
      return { name: name ?? path.split('node_modules/').at(-1), version, path, dev, license };
    });
}

/** Walks node_modules, with its scopes, its nested folders and pnpm's store. */
export async function installedPackages(read, folder = 'node_modules') {
  const packages = [];

  for (const { name, isFolder } of await read.list(folder)) {
    const path = `${folder}/${name}`;
    const isGroup = name === '.pnpm' || /^@[^+]+$/.test(name);

    if (isGroup) {
      packages.push(...(await installedPackages(read, path)));
    } else if (isFolder && !name.startsWith('.')) {
      const manifest = await read.json(`${path}/package.json`);
      if (manifest)
        packages.push({ name: manifest.name ?? name, version: manifest.version, path, dev: false });
      packages.push(...(await installedPackages(read, `${path}/node_modules`)));
    }
  }
  return packages;
}

/** Up to `count` items, spread evenly. Another `offset` gives other items. */
export function sample(items, count, offset = 0) {
  const stride = Math.ceil(items.length / count);
  return items.filter((_, index) => (index + offset) % stride === 0);
}
