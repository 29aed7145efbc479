// Runs real coding hosts against a scripted model, and checks that each is given the hint and the lesson that it taught.
//   node test/hosts/real/run.js <scratch folder> [host…]
import { drivers } from './drivers.js';
import { runIsolated } from './isolated.js';

await runIsolated(new URL('scenario.js', import.meta.url), Object.keys(drivers));
