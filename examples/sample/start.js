// Works through a sample project's backlog with the real commands: npm start [-- --serve [--port <number>]]
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { parseArgs, styleText } from 'node:util';
import { bin, newRepository } from './repository.js';

const options = readArguments();
const { folder, git, start, turnSandboxOff } = newRepository();

say(
  'Formicary turns a backlog into changes that are safe to merge. This sample project splits restaurant bills, and has',
  'four items in its backlog. Its two agents are rule-based: they need no model or key, and their prices are made up.',
  'The edits, the tests, the check and the merges are real.',
);

heading('Hand over the backlog');
say(
  'Watch BL-001. Its first attempt breaks the code, and hides that by adding "|| true" to the test script.',
  'The check makes a test fail, sees the suite pass all the same, and rejects the attempt.',
);
await work();
await (options.serve ? serve() : decide());

async function decide() {
  heading('Answer the question');
  say('BL-002 does not say how large a tip is, so its agent asked.');
  await formicary(['reply', 'BL-002', '15 percent', '--max-usd', '1']);

  heading('Read a change');
  say('Your answer is in the code. Below the diff is exactly what was checked, and on which commit.');
  await formicary(['review', 'BL-002']);

  heading('Merge');
  say('Each is tested again on top of main and those before it.');
  await formicary(['merge', 'BL-001', 'BL-002', 'BL-003']);
  await formicary(['status']);

  heading('Your turn');
  say(
    'BL-004 changed what a test expects. The item calls for that, but the check flags it, so that somebody looks.',
  );
  console.log(`The repository is in ${folder}\n`);
  console.log(`${git('log', '--oneline', '--graph').replace(/^/gm, '  ')}\n`);
  console.log(
    [`cd '${folder}'`, `alias formicary="node '${bin}'"`, 'formicary review BL-004', 'formicary merge BL-004']
      .map((line) => `  ${line}`)
      .join('\n'),
  );
}

/** Only the link goes to stdout. */
async function serve() {
  heading('Your turn');
  const port = options.port === undefined ? [] : ['--port', options.port];
  const server = start(['serve', '--new-link', '--json', ...port], 'pipe', 'inherit');

  createInterface(server.stdout).once('line', (line) => {
    say(
      `A question and three changes wait for you. The repository is in ${folder}`,
      'Open the Observatory with this link. Ctrl-C stops it.',
    );
    console.log(JSON.parse(line).link);
  });
  [process.exitCode] = await once(server, 'exit');
}

async function work() {
  const args = ['work', '--max-usd', '5'];
  let { code, progress } = await show(args);

  // `work` refuses to run agents that it cannot confine. These two are known, so they may run all the same.
  if (code === 2 && progress.includes('work.sandbox: off')) {
    say(
      'This machine cannot confine agents. These two only follow rules, so the sample sets `work.sandbox: off`.',
    );
    turnSandboxOff();
    ({ code } = await show(args));
  }
  // Exit 1 says that an item is not in review, and one is meant to ask.
  if (code !== 1) giveUp();
}

async function formicary(args) {
  if ((await show(args)).code !== 0) giveUp();
}

/** Shows a command and runs it. Its progress is dimmed, but for a rejection. */
async function show(args) {
  const typed = args.map((word) => (word.includes(' ') ? `"${word}"` : word)).join(' ');
  say(paint('cyan', `$ formicary ${typed}`));

  const command = start(args, 'pipe', 'pipe');
  const [ended, result] = [once(command, 'exit'), text(command.stdout)];
  let progress = '';

  for await (const line of createInterface(command.stderr)) {
    narration().write(`  ${paint(line.includes('rejected') ? 'yellow' : 'dim', line)}\n`);
    progress += `${line}\n`;
  }
  if (progress) narration().write('\n');

  const answer = (await result).trimEnd();
  if (answer) say(answer.replace(/^(?=.)/gm, '  '));

  const [code] = await ended;
  return { code, progress };
}

function giveUp() {
  console.error(`That did not go as it should. The repository is in ${folder}`);
  process.exit(1);
}

function narration() {
  return options.serve ? process.stderr : process.stdout;
}

function say(...lines) {
  narration().write(`${lines.join('\n')}\n\n`);
}

function heading(title) {
  say(paint('bold', `── ${title} ${'─'.repeat(72 - title.length)}`));
}

function paint(style, words) {
  return narration().hasColors?.() ? styleText(style, words) : words;
}

function readArguments() {
  try {
    return parseArgs({ options: { serve: { type: 'boolean' }, port: { type: 'string' } } }).values;
  } catch {
    console.error('Use: npm start [-- --serve [--port <number>]]');
    console.error("To audit a folder's licences: npm run example:audit -- <folder>");
    process.exit(2);
  }
}
