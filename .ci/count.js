// Prints "N passed, N failed". A step that failed with no failing test, such as the linter, counts as a failure.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const [folder] = process.argv.slice(2);
const read = (name) => readFileSync(join(folder, name), 'utf8');
const total = (counts) => counts.reduce((sum, count) => sum + count, 0);

const suites = readdirSync(folder)
  .filter((name) => name.endsWith('.json'))
  .map((name) => JSON.parse(read(name)));
const failedSteps = existsSync(join(folder, 'failed-steps')) ? read('failed-steps').trim().split('\n') : [];

const failures = suites.map(({ numFailedTests }) => numFailedTests).filter((count) => count > 0);
const failed = total(failures) + failedSteps.length - failures.length;

for (const step of failedSteps) console.log(`Failed: ${step}`);
console.log(`${total(suites.map(({ numPassedTests }) => numPassedTests))} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
