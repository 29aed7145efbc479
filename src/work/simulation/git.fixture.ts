import { branchOf } from '../item.js';

export const CONFLICT = '<<<<<<< ';

/** Git in memory: one store of commits, a remote, and a `Repository` for each clone. A file merges whole or conflicts. */
export function memoryGit({ onMain }) {
  const objects = new Map();
  const put = (object) => {
    const id = objects.size.toString(16).padStart(40, '0');
    objects.set(id, object);
    return id;
  };
  const filesOf = (name) => objects.get(name.replace('^{tree}', '')).files;
  const treeOf = (files) => put({ files });
  const commit = (files, parents, message = '') => put({ files, parents, message });

  function ancestorsOf(id) {
    const found = new Set([id]);
    for (const each of found) for (const parent of objects.get(each).parents) found.add(parent);
    return found;
  }

  /** Ids grow with time, so the greatest shared one is the nearest. */
  function mergeBase(one, other) {
    const ours = ancestorsOf(one);
    return [...ancestorsOf(other)]
      .filter((id) => ours.has(id))
      .sort()
      .at(-1);
  }

  function combine(base, ours, theirs) {
    const [was, mine, yours] = [base, ours, theirs].map(filesOf);
    const files = {};
    const conflicts = [];

    for (const file of Object.keys({ ...was, ...mine, ...yours })) {
      const isClash = mine[file] !== was[file] && yours[file] !== was[file] && mine[file] !== yours[file];
      const text = isClash
        ? `${CONFLICT}${mine[file]} ${yours[file]}`
        : (mine[file] === was[file] ? yours : mine)[file];
      if (isClash) conflicts.push(file);
      if (text !== undefined) files[file] = text;
    }
    return { tree: treeOf(files), conflicts };
  }

  const remote = { main: commit({}, []), branches: new Map() };

  function moveMain(to) {
    const before = ancestorsOf(remote.main);
    const arrived = [...ancestorsOf(to)].filter((id) => !before.has(id));
    remote.main = to;
    onMain(
      to,
      arrived.map((id) => objects.get(id).message),
    );
  }

  function clone(isOnline) {
    const local = { main: remote.main, branches: new Map(), pushed: new Map(), kept: new Map() };
    const changedFiles = async (from, to) =>
      Object.keys({ ...filesOf(from), ...filesOf(to) }).filter(
        (file) => filesOf(from)[file] !== filesOf(to)[file],
      );

    const repository = {
      async fetch() {
        if (isOnline()) Object.assign(local, { main: remote.main, pushed: new Map(remote.branches) });
        return isOnline();
      },
      refs: async () => ({
        main: { name: 'origin/main', branch: 'main', commit: local.main },
        branches: new Map(local.branches),
        pushed: new Map(local.pushed),
      }),
      changedFiles,
      mergeBase: async (one, other) => mergeBase(one, other),
      parentOf: async (id) => objects.get(id).parents[0],
      isOnBranch: async () => false,
      diff: async (from, to) =>
        (await changedFiles(from, to)).map((file) => ({ file, patch: file, isGenerated: false })),
      unresolved: async (id, files) => files.filter((file) => filesOf(id)[file]?.startsWith(CONFLICT)),
      combine: async (...commits) => combine(...commits),
      commit: async ({ tree, parents, message }) => commit(filesOf(tree), parents, message),
      keep: async (ref, id) => void local.kept.set(ref, id),

      async moveBranch(id, from, to) {
        if (local.branches.get(id) !== from) return `${branchOf(id)} has moved.`;
        local.branches.set(id, to);
      },
      async push(id, to, replacing) {
        const from = remote.branches.get(id);
        if (!isOnline() || (from && from !== replacing && !ancestorsOf(to).has(from)))
          throw new Error('The push was refused.');
        remote.branches.set(id, to);
        local.pushed.set(id, to);
      },
      async land(from, to) {
        if (!isOnline()) return { kind: 'refused', why: 'The remote does not answer.' };
        if (remote.main !== from) return { kind: 'main moved' };

        moveMain(to);
        local.main = to;
        return { kind: 'landed' };
      },
      catchUp: async () => undefined,
    };
    return { local, repository };
  }

  return { remote, clone, commit, filesOf, treeOf, combine, mergeBase, ancestorsOf, moveMain };
}
