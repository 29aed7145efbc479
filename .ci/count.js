// Prints "N passed, N failed". A step that failed with no failing test, such as the linter, counts as a failure.
import { existsSync, readFileSync } from 'node:fs';

const [report, failedSteps] = process.argv.slice(2);
const tests = existsSync(report) ? JSON.parse(readFileSync(report, 'utf8')) : {};
const { numPassedTests = 0, numFailedTests = 0 } = tests;
const failed = numFailedTests + Number(failedSteps) - Math.sign(numFailedTests);

console.log(`${numPassedTests} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
