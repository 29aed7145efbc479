import { execFileSync } from 'node:child_process';
import { rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const MEET_MS = 10_000;

/** Each resolves once its cause is gone. One that answers false found nothing to hit, and does not count. */
export const FAULTS = [
  { kind: 'kill', weight: 12, inject: (machine) => machine.stop('SIGKILL') },
  { kind: 'full disk', weight: 32, inject: fillDisk },
  {
    kind: 'lost remote',
    weight: 22,
    inject: (machine, random) => cutRemote(machine, 'refuses', random() * 1000),
  },
  { kind: 'lost answer to a push', weight: 10, inject: (machine) => cutRemote(machine, 'loses', 0) },
  { kind: 'lost machine', weight: 6, needsCluster: true, inject: replaceMachine },
  { kind: 'frozen machine', weight: 5, needsCluster: true, inject: freeze },
  { kind: 'lost etcd member', weight: 6, needsCluster: true, inject: restartMember },
  {
    kind: 'lost PostgreSQL',
    weight: 4,
    needsCluster: true,
    inject: ({ team }) => restart(team.stores.postgres, 0),
  },
];

export function pickFault({ team }, random) {
  const possible = FAULTS.filter(({ needsCluster }) => team.stores || !needsCluster);
  let left = random() * possible.reduce((sum, { weight }) => sum + weight, 0);

  return possible.find(({ weight }) => {
    left -= weight;
    return left < 0;
  });
}

/** Half of the time a few blocks stay free, so that a write gets part of the way. */
async function fillDisk({ disk }, random) {
  const ballast = join(disk, 'ballast');
  const { bavail, bsize } = statfsSync(disk);
  const spare = Math.max(0, Math.floor(random() * 32) - 16);

  try {
    execFileSync('fallocate', ['--length', String((bavail - spare) * bsize), ballast], { stdio: 'ignore' });
    return await sleep(300 + random() * 1700, true);
  } catch {
    // The machine took some of the room first.
    return false;
  } finally {
    rmSync(ballast, { force: true });
  }
}

async function cutRemote(machine, how, ms) {
  const before = machine.entries('met').length;
  writeFileSync(`${machine.log}.${how}`, '');

  const isMet = await machine.until(() => machine.entries('met').length > before, MEET_MS);
  await sleep(ms);
  rmSync(`${machine.log}.${how}`);
  return isMet;
}

/** All its processes end and its disk is gone. A fresh clone takes its place. */
async function replaceMachine(machine) {
  await machine.stop('SIGKILL', { withChildren: true });
  machine.tearDown();
  await machine.setUp();
}

/** For longer than the others wait before they take its items over. */
async function freeze(machine, random) {
  machine.signal('SIGSTOP');
  await sleep(6000 + random() * 4000);
  machine.signal('SIGCONT');
}

function restartMember({ team }, random) {
  const { members } = team.stores.etcd;
  const member = members[Math.floor(random() * members.length)];
  return members.every(({ isRunning }) => isRunning) && restart(member, random() * 3000);
}

async function restart(program, ms) {
  if (program.isRestarting) return false;

  program.isRestarting = true;
  await program.stop();
  await sleep(ms);
  await program.start();
  program.isRestarting = false;
  return true;
}
