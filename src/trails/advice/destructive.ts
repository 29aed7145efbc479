import { stemOf, wordsOf } from '../../base/similarity.js';
import { partsOf } from '../catalogue.js';
import type { RegisteredCapability } from '../inputs.js';

/** Each row is one kind of act that is hard to undo: the words that name it in an id, and more that ask for it. */
const ACTS = [
  {
    names: 'delete remove rm rmdir erase drop destroy purge wipe truncate uninstall prune',
    asks: 'clear clean cancel rid discard deletion removal 删 除',
  },
  { names: 'commit', asks: 'committed committing push ship land pr 提' },
  { names: 'push', asks: 'upload publish ship 推' },
  { names: 'deploy publish release', asks: 'ship rollout launch deployment 署 布' },
  { names: 'kill terminate shutdown', asks: 'stop end halt 停' },
  { names: 'reset revert rollback', asks: 'undo restore discard 滚' },
].map(({ names, asks }) => ({ names: names.split(' '), asks: `${names} ${asks}`.split(' ').map(stemOf) }));

const READS = ['get', 'list', 'read', 'search', 'show', 'find', 'view', 'describe'];
const NEGATION = /\b(?:don['’]?t|do not|never|without|no need to|not)\b[^.,;!?\n]*/gi;

/** False for a destructive capability that the task does not ask for. "Do not push" does not ask for a push. */
export function mayVolunteer({ id, destructive }: RegisteredCapability, task: string): boolean {
  const words = wordsOf(partsOf(id).name);
  const acts = ACTS.filter(({ names }) => names.some((name) => words.includes(name)));
  if (!(destructive ?? (acts.length > 0 && !READS.includes(words[0] ?? '')))) return true;

  const asked = new Set(wordsOf(task.replace(NEGATION, ' ')).map(stemOf));
  if (acts.length === 0) return words.some((word) => asked.has(stemOf(word)));
  return acts.every(({ asks }) => asks.some((word) => asked.has(word)));
}
