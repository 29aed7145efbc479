import { seededRandom } from '../../base/random.js';
import { blankRecord } from '../ledger/track-record.js';
import { resolvePolicy } from '../policy.js';
import { fold } from './apply.js';
import { requestKey } from './events.js';
import { intervene } from './interventions.js';
import { waitingIn } from './state.js';
import { open, step } from './step.js';

const MAX_MESSAGES = 5000;

function dice(seed) {
  const random = seededRandom(seed, 'simulation');
  const upTo = (count) => Math.floor(random() * count);
  return { random, upTo, odds: (share) => random() < share, pick: (items) => items[upTo(items.length)] };
}

export function termsOf(members, subtasks, policy, extra) {
  const task = { id: 't', kind: 'task', description: 'Simulated', subtasks, budget: policy.budget };
  return {
    type: 'opened',
    at: 0,
    task,
    members,
    policy: resolvePolicy(policy),
    seed: 1,
    nonce: 'n',
    services: [],
    ...extra,
  };
}

function randomTerms({ upTo, odds, pick }) {
  const members = Array.from({ length: 1 + upTo(6) }, (_, index) => ({
    id: `agent-${index}`,
    skills: ['coding'],
    methods: ['execute', ...['bid', 'argue', 'vote', 'review'].filter(() => odds(0.75))],
  }));
  const subtasks = Array.from({ length: 1 + upTo(3) }, (_, index) => ({
    id: `s${index}`,
    capability: 'coding',
    dependsOn: index > 0 && odds(0.5) ? [`s${upTo(index)}`] : [],
  }));
  const policy = {
    quorum: { default: pick(['majority', 'majority', 'unanimous', 'weighted', 'human_in_the_loop', 'none']) },
    maxRounds: 1 + upTo(3),
    onDeadlock: pick(['strength', 'strength', 'escalate']),
    budget: odds(0.4) ? { usd: 1 + upTo(6), tokens: 100 * (1 + upTo(9)), ms: 200 + upTo(2000) } : undefined,
  };
  return termsOf(members, subtasks, policy, {
    services: ['hint', 'check', 'announce'].filter(() => odds(0.5)),
  });
}

/** Simulated agents answer at random: they misquote, claim what is not there and vote for strangers. */
function randomReply({ random, upTo, odds, pick }, { members, task }, { method }) {
  const anyone = () => pick([...members.map(({ id }) => id), 'stranger']);
  const records = () => members.map(({ id }) => ({ ...blankRecord(id), score: random() }));
  const claims = () => [...task.subtasks.map(({ id }) => id), 'other'].filter(() => odds(0.8));

  return {
    bid: () => ({ confidence: random(), subtasks: claims(), costUsd: 2 * random(), tokens: upTo(200) }),
    assess: () => task.subtasks.map(({ id }) => ({ subtask: id, records: records() })),
    argue: () => ({ text: 'Pick me', attacks: [anyone()], supports: [anyone()] }),
    vote: () => ({ for: anyone() }),
    hint: () => 'A hint',
    execute: () => ({ output: upTo(1000), costUsd: 2 * random(), tokens: upTo(200) }),
    check: () => ({ ok: odds(0.8) }),
    review: () => ({ approved: odds(0.8) }),
    announce: () => null,
  }[method]();
}

function randomWish({ pick, random }, { members, task }) {
  const subtaskId = pick(task.subtasks).id;
  return pick([
    { type: 'approved', subtaskId },
    { type: 'approved', subtaskId },
    { type: 'reassigned', subtaskId, agent: pick(members).id },
    { type: 'outcome_reported', subtaskId, quality: random() },
    { type: pick(['rejected', 'cancelled']), subtaskId },
  ]);
}

/**
 * One deliberation over a network that loses, delays, reorders and repeats, with a coordinator that crashes
 * and a person who steps in at any time. Returns the log and the state that the coordinator ended with.
 */
export function simulate(seed) {
  const die = dice(seed);
  const terms = randomTerms(die);
  let { state, events: log } = open(terms);
  let asked = new Set();
  let wishes = die.upTo(4);
  const network = [];

  const take = (input) => {
    const taken = step(state, { ...input, at: state.now + die.upTo(30) });
    state = taken.state;
    log = [...log, ...taken.events];
  };

  for (let messages = 0; messages < MAX_MESSAGES; messages++) {
    for (const request of waitingIn(state).filter((each) => !asked.has(requestKey(each)))) {
      const reply = () => ({ type: 'answered', ...request, reply: randomReply(die, terms, request) });
      asked.add(requestKey(request));

      // A reply that is lost or late meets its deadline; a late or repeated one arrives all the same.
      if (die.odds(0.1)) network.push({ type: 'absent', ...request, why: 'timeout', detail: 'lost' });
      else network.push(reply());
      if (die.odds(0.15)) network.push(reply());
    }

    if (wishes > 0 && (state.archived || die.odds(0.01))) {
      wishes -= 1;
      const granted = grant(state, randomWish(die, terms));
      if (granted) take(granted);
    } else if (die.odds(0.02)) {
      state = fold(JSON.parse(JSON.stringify(log)));
      asked = new Set();
    } else if (network.length > 0) {
      take(network.splice(die.upTo(network.length), 1)[0]);
    } else {
      break;
    }
  }
  return { terms, log, state };
}

function grant(state, wish) {
  try {
    return intervene(state, wish);
  } catch (error) {
    if (error.name === 'FormicaryError') return undefined;
    throw error;
  }
}
