/** Finds what a path holds, and reads it. Nothing here writes. */
import { existsSync, realpathSync } from 'node:fs';
import { relative } from 'node:path';
import { FormicaryError } from '../../base/errors.js';
import { jsonIn } from '../../base/json.js';
import { check } from '../../base/validate.js';
import { readText } from '../artifacts/files.js';
import { isFolder } from '../artifacts/tree.js';
import { readBacklogMd } from './backlog-md.js';
import { bead, fromBead } from './beads.js';
import { sourcesIn } from './find.js';
import { fromIssue, githubIssue, type IssueRules } from './github-issues.js';
import { emptyReading, type Reading } from './incoming.js';
import { readSpecKit } from './spec-kit.js';

const MAX_EXPORT_BYTES = 100_000_000;
const FORMATS = "Give a Backlog.md folder, a Spec Kit tasks.md, a Beads export, gh's JSON, or github.";

/** `root` is the project's, from which the links to the source start. */
export function readPath(given: string, root: string, rules: IssueRules = {}): Reading {
  if (!existsSync(given)) throw new FormicaryError('invalid_input', `There is no ${given}.`, FORMATS);

  const path = realpathSync(given);
  const reading = emptyReading();

  for (const each of isFolder(path) ? sourcesIn(path).map((source) => source.path) : [path]) {
    const shown = relative(realpathSync(root), each).replaceAll('\\', '/') || '.';

    if (isFolder(each)) readBacklogMd(each, shown, reading);
    else if (/\.(md|markdown)$/i.test(each)) readSpecKit(each, shown, reading);
    else readExport(readText(each, MAX_EXPORT_BYTES), shown, rules, reading);
  }

  if (reading.records.length + reading.errors.length > 0) return reading;
  throw new FormicaryError('invalid_input', `${given} holds nothing to import.`, FORMATS);
}

/** Issues that were fetched from GitHub. The oldest gets the lowest id. */
export function readIssues(issues: readonly unknown[], rules: IssueRules): Reading {
  const reading = emptyReading();
  const numberOf = (issue: unknown) => Number(Object(issue).number);

  for (const issue of issues.toSorted((a, b) => numberOf(a) - numberOf(b))) {
    readValue(issue, 'github', `issue ${numberOf(issue)}`, rules, reading);
  }
  return reading;
}

/** One JSON value, or one on each line. */
function readExport(text: string, file: string, rules: IssueRules, reading: Reading): void {
  const content = text.replace(/^\uFEFF/, '');
  const whole = jsonIn(content);

  if (whole !== undefined) {
    for (const [index, value] of [whole].flat(2).entries()) {
      readValue(value, file, `${file}, record ${index + 1}`, rules, reading);
    }
    return;
  }
  // A bracket on a line of its own shows that the file is meant as one value.
  if (/^[[{][ \t]*$/m.test(content)) {
    throw new FormicaryError('invalid_input', `${file} is not valid JSON.`, 'Export it again.');
  }

  for (const [index, line] of content.split(/\r\n?|\n/).entries()) {
    if (/^\s*(#|\/\/|$)/.test(line)) continue;
    for (const value of [jsonIn(line)].flat()) readValue(value, file, `${file}:${index + 1}`, rules, reading);
  }
}

function readValue(value: unknown, file: string, place: string, rules: IssueRules, reading: Reading): void {
  if (typeof value !== 'object' || value === null) {
    reading.errors.push({ place, message: 'This is not a JSON object.' });
    return;
  }
  // Beads also exports what its agents are told to remember, and the REST API lists pull requests among the issues.
  if (('_type' in value && value._type !== 'issue') || 'pull_request' in value) return;

  const issue = check('number' in value ? githubIssue : bead, value, 'the issue');
  if (!issue.ok) reading.errors.push({ place, message: issue.problem.cause });
  else if ('number' in issue.value) reading.records.push(fromIssue(issue.value, file, rules));
  else reading.records.push(fromBead(issue.value, file, place, reading));
}
