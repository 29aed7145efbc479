import { type ListTasksRequest, type Task, TaskState } from '@a2a-js/sdk';
import { InMemoryTaskStore, type ServerCallContext, type TaskStore } from '@a2a-js/sdk/server';

const MAX_TASKS = 10_000;

/** The SDK's store keeps every task for ever. This one drops the oldest that have ended. */
export class RecentTasks implements TaskStore {
  readonly #tasks = new Map<string, Task>();

  async load(id: string) {
    return structuredClone(this.#tasks.get(id));
  }

  async save(task: Task) {
    this.#tasks.delete(task.id);
    this.#tasks.set(task.id, structuredClone(task));

    for (const { id, status } of this.#tasks.values()) {
      if (this.#tasks.size <= MAX_TASKS) break;
      if (status?.state !== TaskState.TASK_STATE_WORKING) this.#tasks.delete(id);
    }
  }

  /** Borrows the SDK's filters and paging. */
  async list(request: ListTasksRequest, context: ServerCallContext) {
    const all = new InMemoryTaskStore();
    for (const task of this.#tasks.values()) await all.save(task, context);
    return all.list(request, context);
  }
}
