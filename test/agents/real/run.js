// Runs real coding hosts as the presets that `formicary init` proposes, against a scripted model.
//   node test/work/real/run.js <scratch folder> [claude-code codex gemini]
import { runIsolated } from '../../hosts/real/isolated.js';

await runIsolated(new URL('scenario.js', import.meta.url), ['claude-code', 'codex', 'gemini']);
