// Simulated agents, git, backlog and forge around the real supervisor, step, council and SQLite stores.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { seededRandom } from '../../base/random.js';
import { AgentFailure } from '../../council/agent.js';
import { Council } from '../../council/council.js';
import { readOptions } from '../../council/options.js';
import { SqliteCouncilStore } from '../../stores/sqlite/council-store.js';
import { SqliteWorkStore } from '../../stores/sqlite/work-store.js';
import { VENUE } from '../item.js';
import { Items } from '../items.js';
import { memoryBacklog } from '../ports/memory-backlog.fixture.js';
import { memoryForge } from '../ports/memory-forge.fixture.js';
import { CONFLICT, memoryGit } from './git.fixture.js';

const MAX_CALLS = 15_000;

/** Two have a fixed price. The third has a meter, and stops at its limit. */
const MEMBERS = [
  { id: 'cheap', leads: true, reviews: true, costUsd: 0.1, reportsCost: true },
  { id: 'dear', leads: true, reviews: false, costUsd: 0.9, reportsCost: true },
  { id: 'metered', leads: true, reviews: true, reportsCost: true },
];

/** `left` and `right` each pass alone, and fail together. */
const isGreen = (files) =>
  !files.broken &&
  !(files.left && files.right) &&
  !Object.values(files).some((text) => text.startsWith(CONFLICT));

export function newWorld(seed) {
  const random = seededRandom(seed);
  const backlog = memoryBacklog();

  const world = {
    backlog,
    random,
    /** While false, nothing fails. */
    isStormy: true,
    now: 1e12,
    /** What must never happen. */
    breaches: [],
    counts: {},
    /** Each file that an agent or a person wrote, which must then stay reachable. */
    edits: [],
    checked: new Set(),
    /** The clone whose agent is at work on each item. */
    working: new Map(),

    pick: (list) => list[Math.floor(random() * list.length)],
    happens: (chance) => world.isStormy && random() < chance,
    count(what) {
      world.counts[what] = (world.counts[what] ?? 0) + 1;
      return `${what}-${world.counts[what]}`;
    },
  };

  world.git = memoryGit({
    onMain(commit, messages) {
      const ids = new Set(messages.flatMap((message) => /^Item: (\S+)$/m.exec(message)?.[1] ?? []));
      if (
        ids.size > 0 &&
        !world.checked.has(JSON.stringify(Object.entries(world.git.filesOf(commit)).sort()))
      ) {
        world.breaches.push(`${[...ids]} was merged unchecked`);
      }
      for (const id of ids) {
        if (backlog.get(id).status === 'done') world.breaches.push(`${id} was merged twice`);
        backlog.land(id, commit);
      }
    },
  });

  const { git } = world;
  const headOf = (branch) => git.remote.branches.get(branch.replace('formicary/', ''));
  world.forge = memoryForge({
    headOf,
    merge({ head }) {
      const { main } = git.remote;
      const { tree } = git.combine(git.mergeBase(main, head), main, head);
      git.moveMain(git.commit(git.filesOf(tree), [main, head]));
      return git.remote.main;
    },
  });
  return world;
}

/** What outlasts a process: a clone's stores, refs, locks and folders. */
export function newClone(world, name) {
  const clone = { name, isOnline: true, locks: new Map(), folders: new Set() };
  const store = new SqliteWorkStore(':memory:');

  return Object.assign(clone, {
    ...world.git.clone(() => clone.isOnline),
    store,
    items: new Items(store, () => world.now),
    councilStore: new SqliteCouncilStore(':memory:'),
    backlog: world.backlog.view(name),
  });
}

/** A process that may die before any call to a port. From then on all its calls fail, so nothing more of it takes effect. */
export function newProcess(world, clone, crashChance) {
  const process = { isAlive: true, spentUsd: 0, calls: 0 };

  function die() {
    process.isAlive = false;
    world.count('crashes');
    for (const [name, holder] of clone.locks) if (holder === process) clone.locks.delete(name);
    for (const [id, holder] of world.working) if (holder === process) world.working.delete(id);
  }

  async function breathe() {
    if (++process.calls === MAX_CALLS) {
      world.breaches.push('a process never came to rest');
      die();
    }
    if (world.random() < 0.1) await nextTurn();
    if (process.isAlive && world.happens(crashChance)) die();
    if (!process.isAlive) throw new Error('The process is dead.');
  }

  const mortal = (port, overrides = {}) =>
    new Proxy(port, {
      get: (_, key) =>
        overrides[key] ??
        (typeof port[key] === 'function'
          ? (...given) => breathe().then(() => port[key](...given))
          : port[key]),
    });

  function lock(name) {
    if (++process.calls === MAX_CALLS) {
      world.breaches.push(`a process never came to rest, waiting for ${name}`);
      die();
    }
    if (clone.locks.has(name) && process.isAlive) return undefined;
    if (process.isAlive) clone.locks.set(name, process);
    return () => clone.locks.get(name) === process && clone.locks.delete(name);
  }

  const now = () => world.now;
  const items = new Items(mortal(clone.store, { lock }), now);
  const repository = mortal(clone.repository);
  const councilStore = mortal(clone.councilStore, {
    close: async () => {},
    signingKey: () => clone.councilStore.signingKey(),
  });

  const ports = {
    ...{ items, repository, now },
    backlog: mortal(clone.backlog),
    forge: mortal(world.forge.forge),
    checker: mortal(checkerOf(world)),
    workspaces: workspacesOf(world, clone, process, { items, repository }),
    team: {
      ...{ members: MEMBERS, capability: 'coding', maxAttempts: 2, needsAllReviewers: false },
      agents: async () => MEMBERS.map((member) => agentOf(world, process, member, { breathe })),
      withAgent: (id, { files }, use) =>
        use(
          agentOf(
            world,
            process,
            MEMBERS.find((each) => each.id === id),
            { breathe, files },
          ),
        ),
      async openCouncil({ leaders, maxAttempts, skipsReviews: _, ...seated }) {
        const setup = readOptions({ ...seated, now, policy: { maxRounds: maxAttempts } });
        return new Council(councilStore, { ...setup, leaders, venue: VENUE });
      },
    },
    trailerOf: (id) => `Item: ${id}`,
    randomName: () => world.count('task'),
    mask: (text) => text,
    secretsIn: async () => [],
    note() {},
  };
  return Object.assign(process, { ports });
}

function checkerOf({ git, checked }) {
  function run(commit) {
    const files = git.filesOf(commit);
    const ok = isGreen(files);
    if (ok) checked.add(JSON.stringify(Object.entries(files).sort()));
    return { name: 'tests', command: 'test', commit, ok, failure: ok ? undefined : 'the tests fail.' };
  }

  return {
    run: async (_, commit) => [run(commit)],
    async check({ commit, waived }) {
      const result = run(commit);
      const objections =
        result.ok || waived.includes('tests') ? [] : [{ code: 'tests', text: result.failure }];
      return { runs: [result], objections, flags: [] };
    },
  };
}

function workspacesOf({ git }, clone, process, { items, repository }) {
  async function clear(folder) {
    const { item, files, draft } = folder.place;
    const tree = git.treeOf({ ...folder.files });

    if ((await repository.changedFiles(files, tree)).length > 0) {
      const commit = await repository.commit({ tree, parents: [draft.parent], message: '' });
      await repository.keep(draft.ref, commit);
      await items.give(item, { type: 'drafted', commit, ref: draft.ref });
    }
    clone.folders.delete(folder);
  }

  return {
    lend: (commit, _, use) => use({ files: { ...git.filesOf(commit) } }),

    async lendForAttempt(place, use) {
      const folder = { place, process, files: { ...git.filesOf(place.files) } };
      clone.folders.add(folder);
      try {
        const result = await use(folder, async () => ({
          tree: git.treeOf({ ...folder.files }),
          submodules: [],
        }));
        clone.folders.delete(folder);
        return result;
      } catch (error) {
        await clear(folder);
        throw error;
      }
    },

    async sweep() {
      for (const folder of clone.folders) if (!folder.process.isAlive) await clear(folder);
    },
  };
}

function agentOf(world, process, { id, costUsd }, { breathe, files }) {
  /** Spends its price, or step by step as its meter allows. */
  async function spend({ limitUsd = Infinity, onEvent }, steps) {
    await breathe();
    if (world.happens(0.04)) {
      world.count('provider faults');
      throw new AgentFailure('Limit reached.', {
        setupFault: true,
        costUsd: 0,
        fault: { kind: 'usage_limit', resetsAt: world.now + 60_000 },
      });
    }

    let total = 0;
    for (let step = 0; step < (costUsd === undefined ? steps : 1); step++) {
      const usd = costUsd ?? 0.05;
      if (total + usd > limitUsd + 1e-9)
        throw new AgentFailure('At its limit.', { reachedLimit: true, costUsd: total });

      total += usd;
      process.spentUsd += usd;
      if (costUsd === undefined) onEvent({ kind: 'usage', costUsd: total });
    }
    return total;
  }

  function write(item, name) {
    files[name] = item;
    world.edits.push(name);
  }

  async function work(request, item) {
    const prompt = request.task.description;
    const costUsd = await spend(request, 1 + world.random() * 12);

    write(item, world.count('edit'));
    await breathe();
    await breathe();
    if (world.happens(0.1)) return { output: '{"question": "Which way?"}', costUsd };
    if (world.happens(0.04)) throw new AgentFailure('It gave up.', { costUsd });

    for (const [reply] of prompt.matchAll(/reply-\d+/g)) files[reply] = item;
    for (const [file, text] of Object.entries(files)) files[file] = text.replace(CONFLICT, '');
    delete files.broken;
    if (files.left && files.right) delete files.right;
    else if (!files.left && !files.right && world.happens(0.15))
      files[world.pick(['left', 'right'])] = 'here';

    if (world.happens(0.15)) files.shared = item;
    if (world.happens(0.2)) files.broken = item;
    return { output: 'Done.', costUsd };
  }

  return {
    id,
    costUsd,
    skills: ['coding'],

    async execute(request) {
      const item = request.subtask.id;
      await breathe();
      if (world.working.has(item)) world.breaches.push(`two agents work on ${item} at once`);

      world.working.set(item, process);
      return work(request, item).finally(
        () => world.working.get(item) === process && world.working.delete(item),
      );
    },

    async review(request) {
      const spent = { costUsd: await spend(request, 2) };
      return { approved: !world.happens(0.08), spent };
    },
  };
}
