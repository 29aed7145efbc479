// Judges a finished project by its remote, its stored logs and the agents' own logs. It trusts no report of `work`.
const ROUNDING = 1e-6;

/** After one of these, the item needs a new attempt. */
const CALLS_FOR_MORE = ['replied', 'requeued', 'rejected', 'asked'];

export async function judge(team) {
  const logs = await team.logs();
  const paid = team.machines.flatMap((machine) => machine.entries('paid'));
  const all = [...logs.values()].flat();
  const count = (type) => all.filter((event) => event.type === type).length;

  const breaches = [
    ...[...logs].flatMap(([id, events]) => breachesOf(team, id, events, paid)),
    ...team.machines.flatMap(overspending),
    ...brokenEvidence(team.machines[0]),
  ];
  const takeovers = [...logs.values()].flatMap((events) =>
    events.filter(({ type }) => type === 'taken').slice(1),
  );

  return {
    breaches,
    counts: {
      items: team.ids.length,
      replies: team.wishes.length,
      caps: team.machines.reduce((sum, { caps }) => sum + caps.size, 0),
      'attempts begun': paid.filter(([, role]) => role === 'lead').length,
      'attempts finished': count('finished'),
      'attempts rejected': count('rejected'),
      'changes of machine': takeovers.length,
    },
  };
}

function breachesOf(team, id, events, paid) {
  const file = `done/${id}`;
  const text = `${team.onMain('show', `main:${file}`)}\n`;
  const landings =
    team.onMain('log', '--first-parent', '--format=%H', 'main', '--', file).split('\n').length - 1;
  const merges = events.filter(({ type }) => type === 'merged').length;

  const recorded = new Set(events.filter(({ type }) => type === 'spent').map(({ run }) => run)).size;
  const runs = paid.filter(([, , item]) => item === id).length;
  const wishes = team.wishes.filter(({ item, wish }) => item === id && !text.includes(`${wish}\n`));

  // A fast-forward brings each of the branch's commits along, one for each delivery.
  const deliveries = events.filter(({ type }) => type === 'delivered').length;

  return [
    (!text.includes('finished') || merges === 0) && ['lost', `${id} was never merged`],
    ...wishes.map(({ wish }) => ['lost', `${id} was merged without ${wish}`]),
    recorded < runs && ['lost', `${id} had ${runs} paid runs, and its log has ${recorded}`],
    (merges > 1 || landings > deliveries) && ['merged twice', id],
    ...paidTwice(events).map((what) => ['paid twice', `${what} of ${id}`]),
  ].filter(Boolean);
}

/** A run that began although the log already held its result. */
function paidTwice(events) {
  const seen = new Set();
  const twice = [];
  let inHand = {};

  for (const { type, run, purpose } of events) {
    if (type === 'finished') inHand = { attempt: true };
    if (type === 'reviewed') inHand.review = true;
    if (CALLS_FOR_MORE.includes(type)) inHand = {};

    if (type === 'spent' && !seen.has(run) && inHand[purpose]) twice.push(`the ${purpose}`);
    seen.add(run);
  }
  return twice;
}

export function overspending(machine) {
  return [...machine.caps.keys()]
    .filter((cap) => machine.leftOf(cap) < -ROUNDING)
    .map((cap) => ['past the cap', `${cap} by $${-machine.leftOf(cap)}`]);
}

function brokenEvidence(machine) {
  try {
    machine.run('verify');
    return [];
  } catch ({ stdout, stderr }) {
    return [['lost', `the evidence does not verify: ${stdout}${stderr}`]];
  }
}
