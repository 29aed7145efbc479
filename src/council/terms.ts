import { randomUUID } from 'node:crypto';
import { FormicaryError } from '../base/errors.js';
import type { Agent } from './agent.js';
import type { Member, Opened } from './deliberation/events.js';
import { MIN_POSITIONS } from './deliberation/negotiate.js';
import { canonicalJson } from './evidence/merkle.js';
import { GENERAL, hasSkill } from './names.js';
import type { Setup } from './options.js';
import { overlay } from './policy.js';
import { needsReviewers, ruleFor } from './quorum.js';
import { type Method, replySchemas } from './replies.js';
import type { Task } from './task.js';

/** All that a deliberation is judged by. It is stored first, so later settings never change a task midway. */
export function termsFor(task: Task, setup: Setup): Opened {
  const { agents, policy, constitution, seed, venue } = setup;
  const terms: Opened = {
    type: 'opened',
    task: { ...task, budget: overlay(policy.budget ?? {}, task.budget), ...(venue && { venue }) },
    members: agents.map((agent) => memberOf(agent, setup)),
    policy,
    constitution,
    seed,
    nonce: randomUUID(),
    services: (['hint', 'check', 'announce'] as const).filter((service) => setup[service]),
    signsRulings: true,
  };

  if (task.kind === 'question') refuseSmallPanel(terms);
  else refuseUnreachableQuorum(terms);
  return terms;
}

type Work = Pick<Task, 'kind' | 'description' | 'subtasks'>;

export function isSameWork(one: Work, other: Work): boolean {
  const gist = ({ kind, description, subtasks }: Work) => canonicalJson({ kind, description, subtasks });
  return gist(one) === gist(other);
}

/** One id gives one deliberation, so other work under the same id would be lost without a word. */
export function refuseOtherTask(stored: Task, given: Task): void {
  if (isSameWork(stored, given)) return;

  const cause = `The id "${given.id}" already names another task.`;
  throw new FormicaryError('task_id_taken', cause, 'Give this one its own id.', { taskId: given.id });
}

/** Another council's agents would do the work in the wrong place. */
export function isAtHome({ venue }: Task, setup: Setup): boolean {
  return venue === undefined || venue === setup.venue;
}

export function refuseOtherVenue(task: Task, setup: Setup): void {
  if (isAtHome(task, setup)) return;

  const cause = `Task ${task.id} belongs to \`formicary ${task.venue}\`.`;
  throw new FormicaryError('wrong_state', cause, 'Rule on its item instead.', { taskId: task.id });
}

function memberOf(agent: Agent, { leaders }: Setup): Member {
  const methods = (Object.keys(replySchemas) as Method[]).filter((method) => agent[method]);
  const member = {
    id: agent.id,
    skills: [...agent.skills],
    methods,
    costUsd: agent.costUsd,
    actsOnce: agent.actsOnce || undefined,
  };
  return leaders && !leaders.includes(agent.id) ? { ...member, neverLeads: true } : member;
}

function refuseSmallPanel({ members }: Opened): void {
  const speakers = members.filter(({ methods }) => methods.includes('argue')).length;
  if (speakers >= MIN_POSITIONS) return;

  const cause = `A question needs ${MIN_POSITIONS} agents that can argue, and this council has ${speakers}.`;
  throw new FormicaryError('too_few_agents', cause, 'Add more, or submit it as a task.', { speakers });
}

function refuseUnreachableQuorum({ task, members, policy }: Opened): void {
  const capabilities =
    task.subtasks.length > 0 ? task.subtasks.map(({ capability }) => capability) : [GENERAL];
  const reviewers = members.filter(({ methods }) => methods.includes('review'));

  for (const capability of capabilities) {
    const rule = ruleFor(policy, capability);
    const leaders = members.filter(
      (member) => !member.neverLeads && (member.methods.includes('bid') || hasSkill(member, capability)),
    );
    const isReviewable = (leader: Member) => reviewers.some((reviewer) => reviewer !== leader);
    if (!needsReviewers(rule) || leaders.length === 0 || leaders.some(isReviewable)) continue;

    throw new FormicaryError(
      'quorum_unreachable',
      `The ${rule} quorum for ${capability} can never be met: no agent but the leader can review.`,
      'Add an agent that reviews, or set the quorum to none and use a check.',
      { rule, capability },
    );
  }
}
