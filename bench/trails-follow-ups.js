// Measures how often a follow-up message is wrongly taken for the end of its task. See trails.md.
// Usage: node bench/trails-follow-ups.js <runs.jsonl> [minilm]
// Each line is one conversation about one task: { task, followUps }. So no message before the last accepts it.
import { readFileSync } from 'node:fs';
import { openTrails } from '../dist/trails.js';

const [file, embedder = 'lexical'] = process.argv.slice(2);
const conversations = readFileSync(file, 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

const trails = await openTrails({ embedder });
const kinds = [];

for (const { task, followUps = [] } of conversations) {
  for (const text of followUps.slice(0, -1)) {
    const chat = trails.conversation({ id: `chat-${kinds.length}` });
    await chat.prompt({ text: task });
    await chat.delivered();
    kinds.push((await chat.prompt({ text })).kind);
    await trails.forget({ all: true });
  }
}

const percent = (...wanted) =>
  Math.round((100 * kinds.filter((kind) => wanted.includes(kind)).length) / kinds.length);
console.table([
  {
    messages: kinds.length,
    'accepted too early %': percent('started', 'acknowledged'),
    'iterated %': percent('iterated'),
    'continued %': percent('continued'),
  },
]);
await trails.close();
