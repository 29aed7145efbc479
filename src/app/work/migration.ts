import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { FormicaryError } from '../../base/errors.js';
import { Council } from '../../council/council.js';
import type { Decision } from '../../council/deliberation/decision.js';
import type { DeliberationEvent } from '../../council/deliberation/events.js';
import { readOptions } from '../../council/options.js';
import { Owners } from '../../stores/sqlite/owners.js';
import { Checkout } from '../../system/checkout.js';
import type { Project } from '../../system/locate.js';
import { readSection } from '../../system/yaml-file.js';
import { fold } from '../../work/apply.js';
import { decisionOn } from '../../work/effects.js';
import { draftRef, type ItemEvent } from '../../work/item.js';
import type { Items } from '../../work/items.js';
import { QUORUM_OBJECTION } from '../../work/round.js';
import { type Input, step } from '../../work/step.js';
import { commitDraft } from '../../work/workspaces/drafts.js';
import { openCouncilStore } from '../stores.js';
import { earlierWorkFolder, hasEarlierWork } from './earlier-work.js';
import { workSettingsSchema } from './settings.js';
import { openSources, type Sources } from './sources.js';

// Before work.db, an item in hand was `work/jobs/<task>/job.json` with a file for each finished attempt, and its
// worktrees were in `work/trees/<process>/`. An item in review was only its task in the council, and its branch.

const TASK_ID = /^work\.([\w-]+)\.[0-9a-f]{6}$/;

const jobSchema = z.object({
  item: z.object({ title: z.string() }),
  base: z.string(),
  onto: z.array(z.string()),
});
const changeSchema = z.object({ commit: z.string(), files: z.array(z.string()), summary: z.string() });
const resultSchema = z.object({
  output: changeSchema,
  costUsd: z.number().optional(),
  tokens: z.number().optional(),
});

/** Gives each item that the release before `work.db` had in hand or in review a log. It is safe to repeat. */
export async function migrate(project: Project, items: Items): Promise<void> {
  const folder = earlierWorkFolder(project);

  await items.whileLockedHere('migration', async () => {
    if (!hasEarlierWork(project)) return;
    refuseWhileInUse(join(folder, 'shifts'));

    const sources = await openSources(project);
    await keepUnfinishedEdits(project, sources, join(folder, 'trees'));

    const council = new Council(await openCouncilStore(project), readOptions({ agents: [] }));
    try {
      const { branches } = await sources.repository.refs();
      const jobs = namesIn(join(folder, 'jobs'));
      const reviewed = (await council.list({ status: 'committed' })).map(({ id }) => id);

      for (const taskId of [...jobs, ...reviewed]) {
        const id = TASK_ID.exec(taskId)?.[1];
        if (!id || !(jobs.includes(taskId) || branches.has(id))) continue;

        const inputs = await inputsFor(sources, council, taskId, join(folder, 'jobs', taskId));
        await items.store.append(id, 0, eventsOf(id, inputs));
        if (await decisionOn(council, taskId))
          await council.cancel(taskId, { note: 'Its item goes on in a new task.' });
      }
    } finally {
      await council.close();
    }
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });
}

function refuseWhileInUse(folder: string): void {
  const owners = new Owners(folder);
  if (!namesIn(folder).some((name) => owners.isAlive(name))) return;

  throw new FormicaryError(
    'work_running',
    'An earlier release of `formicary work` is running in this clone.',
    'Let it end first.',
  );
}

/** Beside a worktree with edits lay `<worktree>.keep`, which held their ref and the commit that they were made on. */
async function keepUnfinishedEdits(
  project: Project,
  { place, repository }: Sources,
  trees: string,
): Promise<void> {
  const copies = readSection(project, 'work', workSettingsSchema).copy.map((path) => place.prefix + path);
  const paths = namesIn(trees).flatMap((owner) =>
    namesIn(join(trees, owner)).map((name) => join(trees, owner, name)),
  );

  for (const folder of paths.filter((path) => existsSync(join(path, '.git')))) {
    if (existsSync(`${folder}.keep`)) {
      const [ref = '', base = ''] = readFileSync(`${folder}.keep`, 'utf8').split(' ');
      const checkout = new Checkout(place.gitDir, folder);

      await checkout.run('read-tree', base);
      await checkout.stage();
      if (copies.length > 0)
        await checkout.run('--literal-pathspecs', 'reset', '--quiet', base, '--', ...copies);

      await commitDraft(repository, { tree: await checkout.run('write-tree'), parent: base, ref });
    }
    await place.git.attempt(['worktree', 'remove', '--force', '--force', folder]);
  }
}

async function inputsFor(
  { place, repository }: Sources,
  council: Council,
  taskId: string,
  jobFolder: string,
): Promise<Input[]> {
  const saved = (name: string): unknown =>
    existsSync(join(jobFolder, name))
      ? JSON.parse(readFileSync(join(jobFolder, name), 'utf8')).value
      : undefined;
  const job = jobSchema.safeParse(saved('job.json')).data;
  const decision = await decisionOn(council, taskId);
  const trace = decision ? await council.trace(taskId) : [];
  const { attempts = [], output } = decision?.subtasks[0] ?? {};

  const accepted = changeSchema.safeParse(output).data?.commit;
  const base = job?.base ?? (accepted && (await repository.parentOf(accepted)));
  if (!base) return [];

  const start = { base, onto: job?.onto ?? [], commit: base, parents: [base], conflicts: [] };
  const inputs: Input[] = [
    { type: 'queued', title: job?.item.title ?? decision?.task.subtasks[0]?.description ?? '' },
    { type: 'started', taskId, start, leaders: [], excused: [], maxAttempts: 1 },
  ];

  let commit: string | undefined;
  for (const [index, { agent, verdict, costUsd }] of attempts.entries()) {
    const number = index + 1;
    const answers = trace
      .filter((event) => event.type === 'answered')
      .filter(({ round }) => round === number);
    const result = resultSchema.safeParse(
      answers.find(({ method }) => method === 'execute')?.reply ?? saved(`attempt-${number}.json`),
    ).data;
    const draft = result
      ? undefined
      : await place.git.ask('rev-parse', '--verify', '--quiet', `${draftRef(taskId, number)}^{tree}`);
    commit = result?.output.commit;

    if (result || costUsd !== undefined)
      inputs.push({
        type: 'spent',
        run: `${taskId} ${number}`,
        agent,
        purpose: 'attempt',
        usd: costUsd ?? result?.costUsd,
      });
    if (result) {
      const { output: change, ...spent } = result;
      inputs.push(
        { type: 'attempted', taskId, number, agent, ...change, ...spent, submodules: [], conflicts: [] },
        ...reviewsIn(answers, change.commit),
      );
    }
    if (draft) {
      const ref = draftRef(taskId, number);
      inputs.push({
        type: 'drafted',
        commit: await commitDraft(repository, { tree: draft, parent: base, ref }),
        ref,
      });
    }
    if (verdict?.kind === 'rejected')
      inputs.push({ type: 'rejected', taskId, number, reason: verdict.detail });
  }

  if (accepted && !job) {
    const evidence = await council.verify(taskId);
    const approvedBy = inputs.flatMap((input) =>
      input.type === 'reviewed' && input.commit === accepted && input.approved ? [input.agent] : [],
    );
    const branch = { base, onto: [], checked: accepted, tip: accepted, handEdited: [] };
    const agent = attempts.at(-1)?.agent ?? '';
    return [
      ...inputs,
      {
        type: 'delivered',
        taskId,
        agent,
        commit: accepted,
        approvedBy,
        branch,
        evidenceRoot: evidence.ok ? evidence.root : '',
      },
    ];
  }
  return [...inputs, ...endingOf(decision, commit)];
}

function reviewsIn(
  answers: readonly Extract<DeliberationEvent, { type: 'answered' }>[],
  commit: string,
): Input[] {
  return answers.flatMap((answer): Input[] => {
    if (answer.method !== 'review' || !answer.agent) return [];

    const {
      agent,
      reply: { approved, reason, spent },
    } = answer;
    return [
      { type: 'reviewed', commit, agent, approved, reason, unseen: [] },
      { type: 'spent', run: `${commit} ${agent}`, agent, purpose: 'review', usd: spent?.costUsd },
    ];
  });
}

/** A committed task is left running, so that the next `work` makes its branch. */
function endingOf(decision: Decision | undefined, commit: string | undefined): Input[] {
  const { status = 'running', reason, detail: why = '' } = decision ?? {};

  if (status === 'committed') return [];
  if (status === 'running') return [{ type: 'paused', why: 'It was interrupted.' }];
  if (status !== 'escalated') return [{ type: 'released', why: why || `Its task is ${status}.` }];
  if (reason === 'over_budget') return [{ type: 'paused', why }];
  if (!commit) return [{ type: 'stuck', why }];

  // The check of that release gave its objection only in words.
  const ofCheck = why.startsWith('It changed protected files') ? 'protected_files' : 'tests';
  const objections = [{ code: reason === 'check_failed' ? ofCheck : QUORUM_OBJECTION, text: why }];
  return [
    { type: 'checked', commit, runs: [], flags: [], objections },
    { type: 'stuck', why, approvable: 'change' },
  ];
}

/** The backlog knows already of an item that is in review. */
function eventsOf(id: string, inputs: readonly Input[]): ItemEvent[] {
  const events: ItemEvent[] = [];
  let item = fold(id, []);

  for (const input of inputs) {
    const taken = step(item, input, Date.now());
    item = taken.item;
    events.push(...taken.events);
  }
  return item.state === 'in review'
    ? [...events, { type: 'told', revision: item.revision, at: Date.now() }]
    : events;
}

function namesIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder) : [];
}
