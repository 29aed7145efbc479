import { hookService } from '../app/hook-service.js';
import { runDaemon } from '../hosts/daemon.js';
import { locateProject } from '../system/locate.js';

const project = locateProject();
await runDaemon(project, hookService(project));

// Closing the server would remove the socket's path, which a successor may own by now.
process.exit(0);
