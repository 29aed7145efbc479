import { backlogContract } from '../../src/work/ports/backlog.contract.js';
import { tableOf, twoClones } from './delegate.fixture.js';
import { at, git, HOUR } from './team.fixture.js';

backlogContract(async (items) => {
  const team = await twoClones(items.length ? tableOf(items) : {});
  const { here, there, remote, publish, clock } = team;

  return {
    ...team,

    land(_, { branch }) {
      git(here, 'merge', '-q', '--ff-only', branch);
      return publish();
    },
    revert(_, commit) {
      git(here, 'revert', '--no-edit', commit);
      return publish();
    },
    close: async (id) => (await at(there)).set(id, 'status', 'dropped'),
    expire() {
      clock.aheadMs += 9 * HOUR;
    },
    offline: (isOffline) => git(here, 'remote', 'set-url', 'origin', isOffline ? `${remote}.gone` : remote),
  };
});
