import { backlogContract } from './backlog.contract.js';
import { memoryBacklog } from './memory-backlog.fixture.js';

backlogContract((items) => {
  const team = memoryBacklog();
  const [ours, theirs] = [team.view('ana'), team.view('ben')];
  let commits = 0;
  for (const item of items) team.add(item);

  const onMain = (act) => (id) => {
    const commit = `commit-${++commits}`;
    act(id, commit);
    return commit;
  };

  return {
    ours,
    theirs,
    deliver: (id) => ({ branch: `formicary/${id}`, base: 'base', commit: `commit-${++commits}` }),
    land: onMain(team.land),
    revert: onMain(team.revert),
    close: team.close,
    expire: team.expire,
    offline: (isOffline) => (isOffline ? ours.goOffline() : ours.goOnline()),
  };
});
