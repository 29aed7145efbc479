// One agent in its own process, as start.js forks it: serve.js <id> <folder>
import { serveAgent } from 'formicary/agents';
import { openFiles } from './files.js';
import { councilDuties } from './reviews.js';
import { team } from './team.js';

const [id, folder] = process.argv.slice(2);

// The channel closes however start.js ends, and the file server leaves when its input closes in turn.
process.on('disconnect', () => process.exit());
if (!process.connected) process.exit();

const files = await openFiles(folder);
const seat = Object.keys(team).indexOf(id);
const { url } = await serveAgent({ id, ...councilDuties(files, seat), ...team[id](files) });

process.send(url);
