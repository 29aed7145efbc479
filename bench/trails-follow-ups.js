// Measures the follow-up detector beside the bare rule "near the task is an iteration, all else accepts it".
// Usage: node bench/trails-follow-ups.js <runs.jsonl> [minilm]
// Each line is one conversation about one task: { task, followUps }. So no message before the last accepts it.
import { readFileSync } from 'node:fs';
import { openTrails } from '../dist/trails.js';

const [file, embedder = 'lexical'] = process.argv.slice(2);
const conversations = readFileSync(file, 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const rows = [];

for (const [rule, readWording] of [
  ['bare 0.6 rule', false],
  ['detector', true],
]) {
  const trails = await openTrails({ embedder, lifecycle: { readWording } });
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
  rows.push({
    rule,
    messages: kinds.length,
    'accepted too early %': percent('started', 'acknowledged'),
    'iterated %': percent('iterated'),
    'continued %': percent('continued'),
  });
  await trails.close();
}

console.table(rows);
