// A rule-based stand-in for a reviewer. It reads the diff in its prompt, and wants a test with each change to the code.
import { readFileSync } from 'node:fs';

const prompt = readFileSync(0, 'utf8');
const changes = (folder) => prompt.includes(`+++ b/${folder}/`);

const approved = changes('src') && changes('test');
const reason = approved
  ? 'The change to the code comes with a test.'
  : 'The code and its tests must change together.';

console.log(JSON.stringify({ approved, reason }));
