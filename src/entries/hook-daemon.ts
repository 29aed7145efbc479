import { runDaemon } from '../adapters/hosts/daemon.js';
import { hookService } from '../cli/hosts/hook-service.js';
import { locateProject } from '../project/locate.js';

const project = locateProject();
await runDaemon(project, hookService(project));

// Closing the server would remove the socket's path, which a successor may own by now.
process.exit(0);
