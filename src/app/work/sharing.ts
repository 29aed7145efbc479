// Each clone keeps its record under a ref of its own on the remote, so that no two ever write the same one.
import { existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { messageOf } from '../../base/errors.js';
import { MINUTE_MS } from '../../base/time.js';
import { type AttemptEntry, keyOf } from '../../council/ledger/entries.js';
import type { Git } from '../../system/git.js';
import { type Contribution, contributionsIn } from '../../work/report.js';
import { readSettings } from '../settings.js';
import { openCouncilStore } from '../stores.js';
import { type CloneRecord, MAX_SHARED, recordSchema, teammatesFile, teammatesOf } from '../team-record.js';
import { cloneName } from './clone-name.js';
import type { ProjectWork } from './project-work.js';
import type { Sources } from './sources.js';

const REFS = 'refs/formicary/outcomes';
const FILE = 'outcomes.json';
const MAX_BYTES = 8_000_000;
const NETWORK = { timeoutMs: 20_000 };
const EXCHANGE_EVERY_MS = 5 * MINUTE_MS;

/** The record names no person. */
const AUTHOR = {
  GIT_AUTHOR_NAME: 'Formicary',
  GIT_AUTHOR_EMAIL: '',
  GIT_COMMITTER_NAME: 'Formicary',
  GIT_COMMITTER_EMAIL: '',
};

/** This clone's contributions and its teammates', each once. */
export async function teamContributions({ project, items }: ProjectWork): Promise<Contribution[]> {
  const all = [
    ...teammatesOf(project).flatMap(({ contributions }) => contributions),
    ...contributionsIn(await items.all()),
  ];
  return [...new Map(all.map((each) => [each.key, each])).values()];
}

/** Pushes this clone's record if it has changed. A push that fails is made up for by the next. */
export function publishRecord(work: ProjectWork, sources: Sources): Promise<void> {
  return whereShared(work, sources, async (git, remote) => {
    const record = await ownRecord(work, sources);
    if (record.attempts.length + record.contributions.length === 0) return;

    const ref = ownRef(work);
    const blob = await git.run(['hash-object', '-w', '--stdin'], { input: JSON.stringify(record) });
    if (blob === (await git.ask('rev-parse', '--verify', '--quiet', `${ref}:${FILE}`))) return;

    const tree = await git.run(['mktree'], { input: `100644 blob ${blob}\t${FILE}\n` });
    const commit = await git.run(['commit-tree', '--no-gpg-sign', '-m', 'Outcomes of work', tree], {
      env: AUTHOR,
    });
    const push = ['push', '--quiet', '--no-verify', '--no-follow-tags', remote, `+${commit}:${ref}`];
    if ((await git.attempt(push, NETWORK)).ok) await git.run(['update-ref', ref, commit]);
  });
}

/** Fetches the other clones' records. While the remote does not answer, those of last time stand. */
export function fetchRecords(work: ProjectWork, sources: Sources): Promise<void> {
  return whereShared(work, sources, async (git, remote) => {
    const flags = ['--quiet', '--prune', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'];
    if (!(await git.attempt(['fetch', ...flags, remote, `+${REFS}/*:${REFS}/*`], NETWORK)).ok) return;

    const refs = await git.lines('for-each-ref', '--format=%(refname)', REFS);
    const file = teammatesFile(work.project);
    if (refs.length === 0 && !existsSync(file)) return;

    const records: CloneRecord[] = [];
    for (const ref of refs.filter((each) => each !== ownRef(work))) {
      const record = await recordAt(git, ref);
      if (!record) work.note(`The record of outcomes at ${ref} cannot be read, and is left out.`);
      else if (record.project === sources.place.prefix) records.push(record);
    }

    writeFileSync(`${file}.${process.pid}`, JSON.stringify(records));
    renameSync(`${file}.${process.pid}`, file);
  });
}

/** For a run that may last: the first call exchanges records, and later ones do every few minutes. */
export function exchangeNowAndThen(work: ProjectWork, sources: Sources): () => Promise<void> {
  let due = 0;

  return async () => {
    if (Date.now() < due) return;
    due = Date.now() + EXCHANGE_EVERY_MS;
    await fetchRecords(work, sources);
    await publishRecord(work, sources);
  };
}

/** Sharing is a by-product, so what goes wrong with it stops no work. */
async function whereShared(
  { project, note }: ProjectWork,
  { place: { git }, backlog: { remote } }: Sources,
  exchange: (git: Git, remote: string) => Promise<void>,
): Promise<void> {
  try {
    const { work, pulse } = readSettings(project);
    if (work?.shareOutcomes === false || pulse?.remote === false)
      rmSync(teammatesFile(project), { force: true });
    else if ((await git.lines('remote')).includes(remote)) await exchange(git, remote);
  } catch (error) {
    note(`Outcomes were not shared with the team. ${messageOf(error)}`);
  }
}

async function ownRecord({ project, items }: ProjectWork, { place }: Sources): Promise<CloneRecord> {
  const all = await items.all();
  const tasks = all.flatMap((item) => item.tasks);
  const attempts = new Map<string, AttemptEntry>();

  const store = all.length > 0 ? await openCouncilStore(project) : undefined;
  for (const { entry } of (await store?.ledgerOf(tasks).finally(() => store.close())) ?? []) {
    // A later truth keeps the time of the work.
    if (entry.kind === 'outcome')
      attempts.set(keyOf(entry), { ...entry, at: attempts.get(keyOf(entry))?.at ?? entry.at });
  }

  return recordSchema.parse({
    format: 1,
    project: place.prefix,
    attempts: [...attempts.values()].slice(-MAX_SHARED),
    contributions: contributionsIn(all).slice(-MAX_SHARED),
  });
}

async function recordAt(git: Git, ref: string): Promise<CloneRecord | undefined> {
  const bytes = Number(await git.ask('cat-file', '-s', `${ref}:${FILE}`));
  if (!(bytes <= MAX_BYTES)) return undefined;

  try {
    return recordSchema.parse(JSON.parse(await git.run(['cat-file', 'blob', `${ref}:${FILE}`])));
  } catch {
    return undefined;
  }
}

/** The machines of a cluster have one record between them. */
function ownRef({ project, sharedId }: ProjectWork): string {
  return `${REFS}/${sharedId ?? cloneName(project)}`;
}
