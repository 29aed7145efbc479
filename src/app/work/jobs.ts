import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { FormicaryError } from '../../base/errors.js';
import { validate } from '../../base/validate.js';
import type { Result } from '../../council/agent.js';
import { ensureDataDir, type Project } from '../../system/locate.js';

const FORMAT = 1;
const TASK_ID = /^work\.[\w-]+\.[0-9a-f]{6}$/;

const jobSchema = z.object({
  taskId: z.string().regex(TASK_ID),
  item: z.object({ id: z.string(), title: z.string(), files: z.array(z.string()) }),
  /** The commit that every attempt starts from. */
  base: z.string(),
  /** The items in review whose branches the base includes. */
  onto: z.array(z.string()),
  brief: z.string(),
  capability: z.string(),
  budgetUsd: z.number().optional(),
});

/** One backlog item in hand, from just before its claim until its branch is handed over or given up. */
export type Job = z.output<typeof jobSchema>;

/** The result of an attempt, as the council records it. */
export const changeSchema = z.object({
  commit: z.string().regex(/^[0-9a-f]+$/),
  files: z.array(z.string()),
  summary: z.string(),
});

export type Change = z.output<typeof changeSchema>;

export function newTaskId(item: string): string {
  return `work.${item}.${randomBytes(3).toString('hex')}`;
}

export function isItemTask({ id }: { id: string }): boolean {
  return TASK_ID.test(id);
}

export function branchOf(item: string): string {
  return `formicary/${item}`;
}

export function attemptRefs(taskId: string, attempt: number): { finished: string; unfinished: string } {
  const finished = `refs/formicary/${taskId}/attempt-${attempt}`;
  return { finished, unfinished: `${finished}-unfinished` };
}

/** The jobs on disk, so that any process can carry one on. Each file is written whole or not at all. */
export class Jobs {
  readonly #project: Project;
  readonly #folder: string;

  constructor(project: Project) {
    this.#project = project;
    this.#folder = join(project.dataDir, 'work', 'jobs');
  }

  all(): Job[] {
    const names = existsSync(this.#folder) ? readdirSync(this.#folder).sort() : [];
    return names.flatMap((name) => this.find(name) ?? []);
  }

  find(taskId: string): Job | undefined {
    const job = this.#read(taskId, 'job');
    return job === undefined ? undefined : validate(jobSchema, job, `the job ${taskId}`);
  }

  add(job: Job): void {
    this.#write(job.taskId, 'job', job);
  }

  remove({ taskId }: Job): void {
    rmSync(join(this.#folder, taskId), { recursive: true, force: true });
  }

  resultOf({ taskId }: Job, attempt: number): Result | undefined {
    return this.#read(taskId, `attempt-${attempt}`) as Result | undefined;
  }

  saveResult({ taskId }: Job, attempt: number, result: Result): void {
    this.#write(taskId, `attempt-${attempt}`, result);
  }

  #read(taskId: string, name: string): unknown {
    const file = join(this.#folder, taskId, `${name}.json`);
    if (!existsSync(file)) return undefined;

    const { format, value } = JSON.parse(readFileSync(file, 'utf8'));
    if (format === FORMAT) return value;

    const cause = `${file} has format ${format}, and this version reads format ${FORMAT}.`;
    throw new FormicaryError('newer_format', cause, 'Update Formicary.');
  }

  #write(taskId: string, name: string, value: unknown): void {
    const file = join(this.#folder, taskId, `${name}.json`);

    ensureDataDir(this.#project);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(`${file}.new`, JSON.stringify({ format: FORMAT, value }), { flush: true });
    renameSync(`${file}.new`, file);
  }
}
