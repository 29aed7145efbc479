// Plays recorded runs to the hooks' daemon as Claude Code's events, on the clock of the recording.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';

const HOUR_MS = 3_600_000;
const DAEMON = new URL('../dist/hook-daemon.js', import.meta.url);
const SET_CLOCK = 'data:text/javascript,process.on("message",at=>{Date.now=()=>at;process.send(at)})';
const { version } = JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8'));

/** Gives each session, in order, with its calls and what it was told. Each project has a store on each machine. */
export async function replay(runs) {
  const storeOf = ({ project, machine }) => `${project} ${machine}`;
  const sessions = [];

  for (const store of new Set(runs.map(storeOf))) {
    const own = runs.filter((run) => storeOf(run) === store);
    const played = await withDaemon((daemon) => play(own, daemon));
    sessions.push(...played.map((session) => ({ ...session, store })));
  }
  return sessions;
}

async function play(runs, { send, setClock }) {
  const sessions = new Map();

  for (const [index, run] of runs.entries()) {
    const tell = (name, rest) => send({ hook_event_name: name, session_id: run.session, ...rest });
    await setClock(run.at ?? Date.UTC(2026, 0) + index * HOUR_MS);

    if (!sessions.has(run.session)) {
      sessions.set(run.session, { advice: (await tell('SessionStart')) ?? '', hints: [], calls: [] });
    }
    const { hints, calls } = sessions.get(run.session);
    const hint = await tell('UserPromptSubmit', { prompt: run.task });
    if (hint) hints.push(hint);

    for (const call of run.calls.filter(({ denied }) => !denied)) await tell(...eventOf(call));
    calls.push(...run.calls);

    await tell('Stop');
    if (run === runs.findLast(({ session }) => session === run.session)) await tell('SessionEnd');
  }
  return [...sessions.values()];
}

/** The recording keeps the name of a skill or a sub-agent as its `path`, and of an output only an error's two ends. */
function eventOf({ tool, command, path, ok, error, errorHead }) {
  const key = { Skill: 'skill', Task: 'subagent_type' }[tool] ?? 'file_path';
  const call = { tool_name: tool, tool_input: { command, [key]: path } };
  const output = [errorHead, error].filter(Boolean).join('\n');

  return ok
    ? ['PostToolUse', { ...call, tool_response: { stdout: output } }]
    : ['PostToolUseFailure', { ...call, error: output || 'Exit code 1' }];
}

async function withDaemon(use) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'formicary-bench-')));
  const cwd = join(home, 'project');
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'formicary.yaml'), '');

  const env = { HOME: home, TMPDIR: home, FORMICARY_DAEMON_IDLE_MS: '1e15' };
  const daemon = fork(DAEMON, { cwd, env, execArgv: ['--import', SET_CLOCK] });
  const find = (name) => readdirSync(home, { recursive: true }).find((path) => path.endsWith(name));

  try {
    while (!find('.sock') && daemon.exitCode === null) await setTimeout(20);
    const socket = join(home, find('.sock'));

    const result = await use({
      async send(payload) {
        const request = { version, event: { host: 'claude-code', cwd, payload } };
        const { output } = await json(connect(socket).end(JSON.stringify(request)));
        return output?.hookSpecificOutput.additionalContext;
      },
      async setClock(at) {
        daemon.send(at);
        await once(daemon, 'message');
      },
    });

    const fault = find('last-hook-fault.json');
    if (fault) throw new Error(`A hook had a fault: ${readFileSync(join(home, fault), 'utf8')}`);
    return result;
  } finally {
    if (daemon.kill('SIGKILL')) await once(daemon, 'exit');
    rmSync(home, { recursive: true, force: true });
  }
}
