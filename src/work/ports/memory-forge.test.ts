import { forgeContract } from './forge.contract.js';
import { memoryForge } from './memory-forge.fixture.js';

forgeContract(() => {
  const heads = new Map([['main', 'commit 0']]);
  let commits = 0;

  const headOf = (branch) => heads.get(branch);
  const push = (branch) => heads.set(branch, `commit ${++commits}`).get(branch);
  const { forge, people, pullRequests } = memoryForge({ headOf, merge: ({ base }) => push(base) });

  return { forge, people, push, headOf, shown: ({ url }) => pullRequests.find((one) => one.url === url) };
});
