import type { Agent, ExecuteRequest, ReviewRequest } from '../../council/agent.js';
import type { CheckRequest, CheckResult } from '../../council/options.js';
import type { Project } from '../../system/locate.js';
import type { Settings } from '../settings.js';
import { isItemTask } from './jobs.js';
import { canEdit } from './team.js';
import type { Workshop } from './workshop.js';

/**
 * Sends the steps of a backlog item's task to the workshop. Every loop has this, because `resume`, `reassign`
 * or a server may carry such a task on, and its agents must never work in the user's checkout.
 */
export class ItemRouting {
  readonly #project: Project;
  readonly #settings: Settings;
  #workshop: Promise<Workshop> | undefined;

  constructor(project: Project, settings: Settings) {
    this.#project = project;
    this.#settings = settings;
  }

  enlist(agent: Agent, { forWork }: { forWork: boolean }): Agent {
    const settings = this.#settings.agents.find(({ id }) => id === agent.id);
    if (!settings) return agent;

    const execute = async (request: ExecuteRequest) =>
      isItemTask(request.task) ? (await this.#open()).attempt(settings, request) : agent.execute(request);
    const review = async (request: ReviewRequest) =>
      isItemTask(request.task) ? (await this.#open()).review(settings, request) : agent.review?.(request);

    // An agent's methods may come and go, so they are read at each use and never copied.
    return new Proxy(agent, {
      get(_, key) {
        if (key === 'execute') return execute;
        if (key === 'review') return agent.review && review;
        if (key === 'bid' && forWork && !canEdit(settings)) return abstain;
        return Reflect.get(agent, key);
      },
    });
  }

  async check(request: CheckRequest): Promise<CheckResult> {
    return (await this.#open()).check(request);
  }

  async close(): Promise<void> {
    await (await this.#workshop?.catch(() => undefined))?.close();
  }

  /** Most loops never see an item, and need not load pulse. */
  #open(): Promise<Workshop> {
    this.#workshop ??= import('./workshop.js').then(({ openWorkshop }) =>
      openWorkshop(this.#project, this.#settings),
    );
    return this.#workshop;
  }
}

function abstain(): undefined {
  return undefined;
}
