import { FormicaryError } from '../../base/errors.js';

/**
 * A forge in memory. It keeps no commits, so it asks `repository`:
 * `headOf(branch)` gives the pushed commit, and `merge({ branch, base, head })` lands it and gives the commit on the base.
 * `people` does what people and CI do on a forge, each to a pull request's `{ url }`.
 */
export function memoryForge(repository) {
  const pullRequests = [];
  const conditions = { isDown: false, queuesMerges: false };
  let remarkCount = 0;

  const refusal = (cause) => new FormicaryError('forge_failed', cause, 'Try again.');

  function find({ url }) {
    const found = pullRequests.find((pullRequest) => pullRequest.url === url);
    if (!found) throw refusal(`There is no pull request at ${url}.`);
    return found;
  }

  function reach() {
    if (conditions.isDown) throw refusal('The forge is down.');
  }

  async function land(pullRequest, by) {
    const { branch, base } = pullRequest;
    const commit = await repository.merge({ branch, base, head: await repository.headOf(branch) });
    pullRequest.ending = { kind: 'merged', commit, by };
    return commit;
  }

  const forge = {
    whyUnavailable: async () => (conditions.isDown ? 'The forge is down.' : undefined),

    async propose(proposal) {
      reach();
      if (!(await repository.headOf(proposal.branch))) throw refusal(`${proposal.branch} was not pushed.`);

      let open = pullRequests.find(({ branch, ending }) => branch === proposal.branch && !ending);
      if (!open) {
        open = { url: `https://forge.example/pull/${pullRequests.length + 1}`, comments: [], red: new Map() };
        pullRequests.push(open);
      }
      Object.assign(open, proposal);
      return { url: open.url };
    },

    async read(which) {
      reach();
      const { branch, comments, red, ending } = find(which);
      if (ending) return ending;

      const head = await repository.headOf(branch);
      return { kind: 'open', head, remarks: red.has(head) ? [...comments, red.get(head)] : [...comments] };
    },

    async merge(which, head) {
      reach();
      const pullRequest = find(which);
      if (pullRequest.ending?.kind === 'merged') return pullRequest.ending.commit;
      if (pullRequest.ending) throw refusal('The pull request is closed.');
      if ((await repository.headOf(pullRequest.branch)) !== head) throw refusal('Head branch was modified.');

      return conditions.queuesMerges ? undefined : land(pullRequest, 'formicary');
    },

    async close(which) {
      reach();
      people.close(which);
    },
  };

  const people = {
    comment(which, text, by = 'maintainer') {
      find(which).comments.push({ key: `comment:${++remarkCount}`, kind: 'comment', by, text });
    },

    async goRed(which, check = 'test') {
      const { branch, red } = find(which);
      const head = await repository.headOf(branch);
      red.set(head, { key: `ci:${head}`, kind: 'ci', by: 'CI', text: `The check "${check}" failed.` });
    },

    merge: (which, by = 'maintainer') => land(find(which), by),

    close(which) {
      find(which).ending ??= { kind: 'closed' };
    },
  };

  return { forge, people, pullRequests, conditions };
}
