// Runs real coding hosts as agents of `formicary work`, against a scripted model.
//   node test/agents/real/run.js <scratch folder> [claude-code codex gemini gemini-acp opencode]
import { runIsolated } from '../../hosts/real/isolated.js';
import { hosts } from './hosts.js';

await runIsolated(new URL('scenario.js', import.meta.url), Object.keys(hosts), hosts);
