// Replays real coding sessions through the hooks' daemon, and scores the lessons that each was given as it began.
//   node bench/lessons.js <runs.jsonl>… [--verbose]        The method and the results are in lessons.md.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { parseArgs } from 'node:util';
import { replay } from './lessons-replay.js';

/** More than a tokenizer would count for advice, and fewer than it would for a command's output. */
const CHARACTERS_PER_TOKEN = { advice: 3, output: 4 };

// The judge shares no code with the product. It reads the recorded errors with patterns of its own.
const COULD_NOT_RUN = new RegExp(
  [
    'command not found|: not found$|: permission denied',
    'python[\\d.]*: No module named',
    "no such file or directory|(file|directory|path) (not found|does not exist)|can't open file",
    '(unknown|unrecognized|illegal|invalid|no such) (shorthand )?(command|option|flag|argument|switch)',
    'flag provided but not defined|missing script|no rule to make target|no task \\S+ found|is not a git command',
  ].join('|'),
  'i',
);

const { values, positionals: files } = parseArgs({
  options: { verbose: { type: 'boolean' } },
  allowPositionals: true,
});

/** The line of a call's error that says that it could not run, without what differs from one time to the next. */
function complaintOf({ ok, masked, denied, error = '', errorHead = '', path = '' }) {
  if (denied || (ok && !masked)) return undefined;

  const line = `${errorHead}\n${error}`.split('\n').find((each) => COULD_NOT_RUN.test(each));
  if (line && path) return `${path}: missing`;
  return line?.replace(/(line |:)\d+:/, '').trim();
}

/** A file that the session wrote itself is no fault of the project's, however often its name comes back. */
function isAboutOwnFile(complaint, calls) {
  const written = calls.flatMap(({ tool, path, command = '' }) =>
    tool === 'Write'
      ? [path]
      : [...command.matchAll(/(?:> *|mkdir (?:-p )?)([\w./-]{4,})/g)].map(([, file]) => file),
  );
  return written.some((file) => file && complaint.includes(file));
}

/** Whether a call uses a path, or runs a command with each of the words of `name`. */
function uses({ command = '', path = '' }, name, isPath) {
  const bare = (word) => word.replace(/^\.\/|\/$|::.*|=.*/g, '').replace(/^['"]|['"]$/g, '');
  if (isPath) return [path, ...command.split(/[\s;]+/)].some((word) => `/${bare(word)}`.endsWith(`/${name}`));

  const [program, ...rest] = name.split(' ').map(bare);
  return command.split(/&&|[;|\n()]/).some((part) => {
    const [first, ...words] = part
      .trim()
      .replace(/^(\w+=\S* +)+/, '')
      .split(/ +/)
      .map(bare);
    const has = (wanted) => (word) =>
      word === wanted || (/^-\w$/.test(wanted) && /^-\w+$/.test(word) && word.includes(wanted[1]));
    return first === program && rest.every((wanted) => words.some(has(wanted)));
  });
}

function lessonsIn(advice) {
  return [...advice.matchAll(/^- `(.+?)` ([^`;]+?)(?:; `(.+)` worked)?\.$/gm)].map(
    ([, subject, fault, fix]) => ({
      subject,
      fix,
      isPath: fault === 'does not exist',
    }),
  );
}

/** One row for each try of something that the session was warned of. */
function triesIn({ advice, calls }) {
  return lessonsIn(advice).flatMap((lesson) => {
    const { subject, fix, isPath } = lesson;

    return calls
      .filter((call) => !call.denied && uses(call, subject, isPath))
      .map((call, index) => {
        const later = calls.slice(calls.indexOf(call) + 1);
        const triesOfFix = fix ? later.filter((each) => !each.denied && uses(each, fix, isPath)) : [];
        return {
          call,
          lesson,
          isFirst: index === 0,
          failed: Boolean(complaintOf(call)),
          fixWasTried: triesOfFix.length > 0,
          fixWorked: triesOfFix.some((each) => !complaintOf(each)),
        };
      });
  });
}

/** Each call that could not run, for a reason that an earlier session on its machine had met. */
function repeatsIn(sessions) {
  const met = new Set();

  return sessions.flatMap(({ store, calls }) => {
    const failures = calls
      .map((call) => ({ call, complaint: complaintOf(call) }))
      .filter(({ complaint }) => complaint && !isAboutOwnFile(complaint, calls));
    const repeats = failures.filter(({ complaint }) => met.has(`${store} ${complaint}`));

    for (const { complaint } of failures) met.add(`${store} ${complaint}`);
    return repeats;
  });
}

const sum = (items, amountOf) => items.reduce((total, item) => total + amountOf(item), 0);
const whole = (number) => Math.round(number).toLocaleString('en');

function share(label, items, holds) {
  const count = items.filter(holds).length;
  const percent = items.length ? `${((100 * count) / items.length).toFixed(1)}%` : 'none';
  console.log(`  ${label.padEnd(58)}${percent.padStart(7)}  ${count} of ${items.length}`);
}

function report(sessions) {
  const tries = sessions.flatMap(triesIn);
  const warned = new Set(tries.filter(({ failed }) => failed).map(({ call }) => call));
  const withFix = tries.filter(({ failed, lesson }) => failed && lesson.fix);
  const repeats = repeatsIn(sessions);

  share('Sessions that were given a lesson', sessions, ({ advice }) => advice);
  share('Warned, tried, and it failed', tries, ({ failed }) => failed);
  share(
    "  of a session's first tries",
    tries.filter(({ isFirst }) => isFirst),
    ({ failed }) => failed,
  );
  share('Repeated failures that were warned of', repeats, ({ call }) => warned.has(call));
  share('The named fix is the one that worked', withFix, ({ fixWorked }) => fixWorked);
  share(
    '  where the session tried it',
    withFix.filter(({ fixWasTried }) => fixWasTried),
    ({ fixWorked }) => fixWorked,
  );

  const requestsOf = ({ calls }) => Math.max(1, ...calls.map(({ request, rereads }) => request + rereads));
  const avoided = sum(
    [...warned],
    (call) => call.tokens + (call.rereads * call.outputChars) / CHARACTERS_PER_TOKEN.output,
  );
  const cost = sum(
    sessions,
    (each) => Math.ceil(each.advice.length / CHARACTERS_PER_TOKEN.advice) * requestsOf(each),
  );
  const total = sum(sessions, ({ calls }) => sum(calls, ({ tokens }) => tokens));
  console.log(`  Tokens avoided ${whole(avoided)}; of advice ${whole(cost)}; of all calls ${whole(total)}`);

  const hints = sessions.flatMap((session) => session.hints);
  console.log(`  Route hints: ${hints.length}`);
  if (!values.verbose) return;

  for (const hint of new Set(hints)) console.log(`hint: ${hint}`);
  for (const line of new Set(sessions.flatMap(({ advice }) => advice.split('\n').slice(1))))
    console.log(line);
  for (const { call, lesson } of tries.filter(({ failed }) => !failed)) {
    console.log(`wrong: ${lesson.subject}: ${JSON.stringify(call.command ?? call.path)}`);
  }
  for (const { complaint } of repeats.filter(({ call }) => !warned.has(call)))
    console.log(`missed: ${complaint}`);
}

for (const file of files) {
  const runs = readFileSync(file, 'utf8').trim().split('\n').map(JSON.parse);
  const sessions = await replay(runs);

  console.log(`${basename(file)}: ${runs.length} tasks in ${sessions.length} sessions`);
  report(sessions);
}
