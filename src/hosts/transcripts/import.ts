import { hash } from 'node:crypto';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { FormicaryError } from '../../base/errors.js';
import { locateProject } from '../../system/locate.js';
import { RECENT_SESSIONS } from '../../trails/lessons/draw.js';
import type { SessionReport } from '../../trails/lessons/observations.js';
import type { Settings } from '../../trails/settings.js';
import type { Outcome, Trails } from '../../trails/trails.js';
import { conversationId } from '../hosts.js';
import { registerNew } from '../learner.js';
import { type DatedEvent, readTranscript } from './read-transcript.js';
import { type TranscriptTask, tasksOf } from './tasks.js';
import { turnsOf } from './turns.js';

/** What became of a file. `live`: hooks have taught this session already. `other`: no user's session is in it. */
type FileKind = 'read' | 'elsewhere' | 'live' | 'other';

export interface ImportSummary {
  files: Record<FileKind, number>;
  badLines: number;
  /** The tasks that were read, and how many of them were new. */
  tasks: number;
  added: number;
  outcomes: Record<Outcome, number>;
  tokens: number;
  /** In how many tasks each command or tool worked, and in how many it failed. Most used first. */
  capabilities: Tally[];
}

interface Tally {
  id: string;
  worked: number;
  failed: number;
}

export interface ImportOptions {
  /** Only sessions in this project, or in a worktree of it, are read. */
  root: string;
  lifecycle: Settings['lifecycle'];
  onProgress?(share: number): void;
}

const BATCH_SIZE = 200;

/** Teaches trails the sessions in a transcript, or in a folder of them. Importing again adds nothing. */
export async function importSessions(trails: Trails, path: string, options: ImportOptions) {
  const files = transcriptsIn(path).map((file) => ({ file, size: statSync(file).size }));
  const totalBytes = files.reduce((sum, { size }) => sum + size, 0);
  const summary = emptySummary();
  const tallies = new Map<string, Tally>();
  const batch: TranscriptTask[] = [];
  let latestSessions: SessionReport[][] = [];
  let bytesDone = 0;

  async function flush(): Promise<void> {
    const tasks = batch.splice(0);
    const calls = tasks.flatMap((task) => task.calls);

    await registerNew(trails, calls);
    summary.added += (await trails.recordMany(tasks.flatMap(({ run }) => run ?? []))).added;
  }

  async function* ownEvents(file: string): AsyncGenerator<DatedEvent> {
    let kind: FileKind = 'other';
    let bytes = bytesDone;

    const onBadLine = () => summary.badLines++;
    const onBytes = (count: number) => {
      bytes += count;
      options.onProgress?.(Math.min(1, bytes / totalBytes));
    };

    for await (const event of readTranscript(file, { onBytes, onBadLine })) {
      if (kind === 'other') kind = await kindOfFile(trails, event, options.root);
      if (kind !== 'read') break;
      yield event;
    }
    summary.files[kind] += 1;
  }

  for (const { file, size } of files) {
    const name = join(basename(dirname(file)), basename(file));
    const turns = turnsOf(ownEvents(file), { name, root: options.root });
    const reports: SessionReport[] = [];

    for await (const task of tasksOf(turns, options.lifecycle)) {
      if (task.report.observations.length > 0) reports.push(task.report);
      count(task, summary, tallies);
      if (batch.push(task) >= BATCH_SIZE) await flush();
    }
    latestSessions = latestOf([...latestSessions, reports]);
    bytesDone += size;
  }
  await flush();

  // All at once, since a later file may hold an earlier session.
  await trails.lessons.learn({ reports: latestSessions.flat() });

  summary.capabilities = [...tallies.values()].sort((a, b) => b.worked + b.failed - a.worked - a.failed);
  return summary;
}

/** No lesson rests on the older ones. */
function latestOf(sessions: SessionReport[][]): SessionReport[][] {
  const endOf = (reports: SessionReport[]) => reports.at(-1)?.at ?? 0;

  return sessions
    .filter((reports) => reports.length > 0)
    .sort((a, b) => endOf(a) - endOf(b))
    .slice(-RECENT_SESSIONS);
}

function transcriptsIn(path: string): string[] {
  if (!existsSync(path)) {
    throw new FormicaryError('file_missing', `There is nothing at ${path}.`, 'Check the path.', { path });
  }
  if (!statSync(path).isDirectory()) return [path];

  return readdirSync(path, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && /\.jsonl$/i.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();
}

/** Judges a file by its first event. One that names no folder is taken on trust. */
async function kindOfFile(trails: Trails, first: DatedEvent, root: string): Promise<FileKind> {
  if (first.kind === 'delegated') return 'other';
  if (first.kind !== 'session') return 'read';
  if (!isOfProject(first, root)) return 'elsewhere';
  if (!first.id) return 'read';

  const turns = await trails.conversation({ id: conversationId(first.host, first.id) }).turns();
  return turns.length > 0 ? 'live' : 'read';
}

function isOfProject(
  { cwd, pathHash }: { cwd?: string | undefined; pathHash?: string },
  root: string,
): boolean {
  const homeOf = (folder: string) => dirname(locateProject(folder, {}).dataDir);
  if (cwd) return homeOf(cwd) === homeOf(root);

  const hashes = [root, homeOf(root)].map((folder) => hash('sha256', folder));
  return !pathHash || hashes.includes(pathHash);
}

function emptySummary(): ImportSummary {
  return {
    files: { read: 0, elsewhere: 0, live: 0, other: 0 },
    badLines: 0,
    tasks: 0,
    added: 0,
    outcomes: { accepted: 0, iterated: 0, abandoned: 0 },
    tokens: 0,
    capabilities: [],
  };
}

function count({ run, calls }: TranscriptTask, summary: ImportSummary, tallies: Map<string, Tally>): void {
  if (!run) return;

  summary.tasks += 1;
  summary.outcomes[run.outcome] += 1;
  summary.tokens += run.tokens ?? 0;

  const worked = new Set(calls.filter(({ ok }) => ok).map(({ capability }) => capability));
  for (const id of new Set(calls.map(({ capability }) => capability))) {
    const tally = tallies.get(id) ?? { id, worked: 0, failed: 0 };
    tally[worked.has(id) ? 'worked' : 'failed'] += 1;
    tallies.set(id, tally);
  }
}
