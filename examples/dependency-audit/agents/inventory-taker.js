import { declaredPackages, idOf, installedPackages, lockedPackages } from '../packages.js';

/** Lists every package that the project depends on, from the best source that the folder has. */
export function inventoryTaker(files) {
  return {
    skills: ['inventory'],

    async execute({ signal }) {
      const read = files.reader(signal);
      const declared = await declaredPackages(read);
      const { source, found } = await findPackages(read);

      // A stale lockfile or a partial install must not hide a dependency.
      const names = new Set(found.map(({ name }) => name));
      const all = [...found, ...declared.filter(({ name }) => !names.has(name))];

      // One version may be there twice. The copy that ships is the one that counts.
      const unique = new Map(all.toSorted((a, b) => b.dev - a.dev).map((each) => [idOf(each), each]));
      const packages = [...unique.values()].sort((a, b) => a.name.localeCompare(b.name));

      return { output: { source, direct: declared.length, packages }, costUsd: 0, calls: read.calls() };
    },
  };
}

async function findPackages(read) {
  const locked = await lockedPackages(read);
  if (locked.length > 0) return { source: 'package-lock.json', found: locked };

  const installed = await installedPackages(read);
  return { source: installed.length > 0 ? 'node_modules' : 'package.json', found: installed };
}
