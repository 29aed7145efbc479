import { setTimeout as sleep } from 'node:timers/promises';
import { pickFault } from './faults.js';
import { PRICES } from './machine.js';
import { judge, overspending } from './verdict.js';

const PRICE = PRICES.lead + PRICES.review;
const LOOK_MS = 5000;
const STALL_MS = 150_000;
const REPLY_CHANCE = 0.15;

/**
 * Takes one project from its backlog to main. While `tally` wants faults, each machine gets one after another, always
 * just after it has called an agent or the remote. `randomFor` gives each machine a seeded sequence of its own.
 */
export async function runEpisode(team, tally, randomFor) {
  const breaches = [];
  let [landed, movedAt, isOver] = [0, Date.now(), false];
  const stalledMs = () => Date.now() - movedAt;
  const isStormy = () => !isOver && tally.wantsFaults && landed < team.ids.length && stalledMs() < STALL_MS;

  async function tend(machine, random) {
    const newCap = () => Math.round((PRICE + random() * 3) * 100) / 100;
    machine.start(newCap());

    while (!isOver) {
      const isBusy = await machine.untilBusy(LOOK_MS, {
        orFetches: random() < (machine.hasWorked ? 0.7 : 0.1),
      });
      const wasRunning = machine.isRunning;

      if (machine.runs === 'serve' && wasRunning) await operate(machine, random, newCap);
      if (isBusy && isStormy()) await inject(machine, random);
      else if (machine.runs === 'work' && machine.leftUsd < PRICE && !isBusy) await renew(machine);

      if (!wasRunning) tally.add('exits');
      if (!machine.isRunning && !isOver) machine.start(newCap());
    }
    await machine.stop('SIGKILL');
  }

  async function inject(machine, random) {
    const { kind, inject } = pickFault(machine, random);
    await sleep(random() * 800);
    if (!machine.isRunning || !tally.reserve()) return;

    machine.say(kind);
    const isMet = (await inject(machine, random)) !== false;
    machine.say(`end of ${kind}`);
    tally.settle(isMet && { kind, target: team.stores ? 'cluster' : machine.runs });
  }

  /** Lets the item in hand finish first. */
  async function renew(machine) {
    if (!(await machine.untilBusy(LOOK_MS))) await machine.stop('SIGINT');
  }

  /** What a person does through the server: raises a cap that is reached, and now and then replies to an item. */
  async function operate(server, random, newCap) {
    const watcher = await server.call('/work/watcher');
    if (watcher?.isAtCap || watcher?.problem) {
      breaches.push(...overspending(server));
      if (watcher.problem) server.say(`the watcher has ended: ${watcher.problem}`);
      if (watcher.problem) tally.add('exits');
      await server.raiseCap(watcher.isAtCap ? newCap() : 0);
    }
    if (!isStormy() || random() > REPLY_CHANCE) return;

    const { items = [] } = (await server.call('/work/items')) ?? {};
    const item = items.find(
      ({ id, state }) => state !== 'merged' && !team.wishes.some((each) => each.item === id),
    );
    const wish = `wish-${Math.floor(random() * 1e9)}`;
    if (item && (await server.call(`/work/items/${item.id}/reply`, { text: wish })))
      team.wishes.push({ item: item.id, wish });
  }

  async function watch() {
    const isMerged = (events) => events.some(({ type }) => type === 'merged');
    let hasRestarted = false;

    while (stalledMs() < 3 * STALL_MS) {
      await sleep(3000);
      if (team.landed() > landed) [landed, movedAt, hasRestarted] = [team.landed(), Date.now(), false];

      const logs = landed === team.ids.length && (await team.logs().catch(() => undefined));
      if (logs && [...logs.values()].every(isMerged)) break;

      // After many faults in a row, an item rests for many minutes. A restart ends that.
      if (stalledMs() > 1.5 * STALL_MS && !hasRestarted) {
        hasRestarted = true;
        tally.add('restarts after a stall');
        await Promise.all(team.machines.map((machine) => machine.stop('SIGKILL')));
      }
    }
    isOver = true;
  }

  await Promise.all([watch(), ...team.machines.map((machine) => tend(machine, randomFor(machine.name)))]);

  const verdict = await judge(team);
  return { ...verdict, breaches: [...breaches, ...verdict.breaches] };
}
