// One agent in its own process, as start.js forks it: serve.js <id> <folder>
import { serveAgent } from 'formicary/agents';
import { openFiles } from './files.js';
import { councilDuties } from './reviews.js';
import { team } from './team.js';

const [id, folder] = process.argv.slice(2);

const opening = openFiles(folder);

// The channel closes however start.js ends.
async function leave() {
  await (await opening).close();
  process.exit();
}
process.on('disconnect', leave).on('SIGTERM', leave);

const files = await opening;
const seat = Object.keys(team).indexOf(id);
const { url } = await serveAgent(
  { id, ...councilDuties(files, seat), ...team[id](files) },
  { anonymous: true },
);

process.send(url, (error) => error && leave());
