import { FormicaryError } from '../../base/errors.js';

/**
 * A team's backlog in memory. `view(name)` is one clone's `Backlog`; the other methods are what people and git do.
 * A clone that is offline reads the team's state as it last saw it, and keeps what it is told until it is back.
 */
export function memoryBacklog() {
  const team = { items: new Map(), handoffs: [] };
  const get = (id) => itemIn(team, id);

  function add({ id = `TASK-${String(team.items.size + 1).padStart(3, '0')}`, ...fields } = {}) {
    const blank = { title: id, rank: 10, files: [], dependsOn: [], criteria: [], text: '', isWork: true };
    team.items.set(id, { id, ...blank, status: 'open', wasDropped: false, ...fields });
    return id;
  }

  function view(name) {
    /** While offline: this clone's copy of the team's state, and the standings that only it has. */
    let offline;
    const unpublished = [];
    const known = () => offline ?? team;

    const publish = () => {
      for (const [id, standing] of offline ? [] : unpublished.splice(0)) tell(team, name, id, standing);
      return !offline;
    };

    return {
      goOffline() {
        offline ??= structuredClone(team);
      },
      goOnline() {
        offline = undefined;
      },

      refresh: async () => publish(),
      items: async () => [...known().items.values()].map((item) => seenBy(known(), name, item)),
      resolve: async (mention) => itemIn(known(), mention.toUpperCase()).id,

      async add(text) {
        const id = add({ title: text.trim().split('\n')[0], text });
        offline?.items.set(id, structuredClone(get(id)));
        return id;
      },

      async brief(id) {
        const { title, text, criteria } = itemIn(known(), id);
        return [`# ${id}: ${title}`, text, ...criteria.map((each) => `- ${each}`)].join('\n');
      },

      /** Give an item `uncovered: [...]` to have its tests fall short. */
      uncovered: async (id) => itemIn(known(), id).uncovered ?? [],

      async claim(id) {
        publish();
        const why = whyLost(known(), name, known().items.get(id));
        if (why) return { kind: 'lost', why };
        if (offline) return { kind: 'unconfirmed' };

        const claimed = {
          holder: name,
          lastHolder: name,
          isExpired: false,
          halt: undefined,
          wasDropped: false,
        };
        Object.assign(get(id), claimed, { status: 'open' });
        return { kind: 'won' };
      },

      async tell(id, standing) {
        if (offline) tell(offline, name, id, standing);
        unpublished.push([id, standing]);
        return publish();
      },
    };
  }

  return {
    view,
    /** Takes any fields of a `BacklogItem`, and `dependsOn`, `text`, `criteria` and `uncovered`. Returns the id. */
    add,
    /** The item as it is stored, with `holder`, `halt` and `review`. It may be edited. */
    get,
    handoffs: team.handoffs,

    land: (id, commit) => void finish(get(id), commit),
    close: (id) => void Object.assign(get(id), { status: 'closed', halt: undefined }),
    expire: (id) => void Object.assign(get(id), { isExpired: true }),
    remove: (id) => void team.items.delete(id),

    revert(id, commit, message = `Revert "${id}"`) {
      Object.assign(get(id), { status: 'open', reverted: { commit, message } });
    },
  };
}

function itemIn(state, id) {
  const item = state.items.get(id);
  if (item) return item;
  throw new FormicaryError('no_such_item', `${id} is not in the backlog.`, 'Check the id.', { id });
}

const hasEnded = ({ status }) => status === 'done' || status === 'closed';
const holderOf = (item) => (hasEnded(item) || item.isExpired ? undefined : item.holder);

function seenBy(state, name, item) {
  const { id, title, priority, rank, files, isWork, wasDropped, landed, reverted, issueUrl, halt } = item;
  const holder = holderOf(item);
  const status = holder && item.status === 'open' ? 'in progress' : item.status;
  const awaitsPerson = halt && halt.state !== 'paused' && item.holder !== name ? halt.text : undefined;

  return {
    ...{ id, title, priority, rank, files, isWork, wasDropped, landed, reverted, issueUrl, status },
    waitingFor: item.dependsOn.filter((other) => !hasEnded(state.items.get(other) ?? {})),
    whyNot: status === 'open' ? (awaitsPerson ?? item.whyNot) : undefined,
    claim: holder && { by: `${holder}/work`, isOurs: holder === name },
  };
}

function whyLost(state, name, item) {
  if (!item) return 'it has left the backlog';

  const holder = holderOf(item);
  if (holder && holder !== name) return `${holder}/work has claimed it`;
  const isOurReview = item.status === 'in review' && item.lastHolder === name;
  if (item.status !== 'open' && !isOurReview) return `it is ${item.status}`;

  const overlaps = (other) => holderOf(other) && other.files.some((file) => item.files.includes(file));
  const rival = holder || item.status === 'in review' ? undefined : [...state.items.values()].find(overlaps);
  return rival && `${rival.id} is changing the same files`;
}

function finish(item, commit) {
  Object.assign(item, {
    status: 'done',
    landed: commit,
    reverted: undefined,
    holder: undefined,
    halt: undefined,
  });
}

function tell(state, name, id, standing) {
  const item = state.items.get(id);
  if (!item) return;

  if (standing.state === 'merged') {
    if (item.landed !== standing.commit) finish(item, standing.commit);
    return;
  }
  if (hasEnded(item) || (item.lastHolder ?? name) !== name) return;

  if ('text' in standing) {
    item.halt = standing;
    return;
  }

  Object.assign(item, { holder: undefined, halt: undefined });
  if (standing.state === 'in review') {
    const { commit, account, pullRequest = item.review?.pullRequest } = standing;
    const isLogged = state.handoffs.some((each) => each.id === id && each.commit === commit);

    if (!isLogged) state.handoffs.push({ id, commit, account });
    Object.assign(item, { status: 'in review', review: { ...standing, pullRequest }, wasDropped: false });
    return;
  }

  if (item.status === 'in review') item.status = 'open';
  if (standing.state === 'dropped') item.wasDropped = true;
}
