import type { Position } from '../agent.js';
import { type Facts, findViolation, type Moment } from '../constitution.js';
import { chanceOf } from '../election/standing.js';
import { blankRecord, type TrackRecord } from '../ledger/track-record.js';
import { hasSkill, sameName } from '../names.js';
import type { Barred, Estimate, Member } from './events.js';
import { costsOf, totalOf } from './spending.js';
import { answersTo, type Deliberation, inputsOf, type Part } from './state.js';

/** A member as seen from one subtask: what it offered, what it argued, and what is known of it. */
export interface Contender {
  member: Member;
  position: Position;
  record: TrackRecord;
  estimate: Estimate;
}

/** The members that claim the subtask. One that cannot bid claims what its skills cover. */
export function claimantsOf(state: Deliberation, part: Part): Contender[] {
  const { id, capability } = part.subtask;
  const bidders = answersTo(state, 'bid').filter(({ reply }) =>
    reply?.subtasks.some((each) => sameName(each, id)),
  );
  const speakers = state.task.kind === 'question' ? answersTo(part, 'argue') : bidders;
  const claiming = new Set(speakers.map(({ agent }) => agent));

  const claimsBySkill = (member: Member) =>
    state.task.kind === 'task' && !member.methods.includes('bid') && hasSkill(member, capability);

  return describe(
    state,
    part,
    (member) => !member.neverLeads && (claiming.has(member.id) || claimsBySkill(member)),
  );
}

/** The claimants that are confident enough, and that the constitution has not barred. */
export function contendersOf(state: Deliberation, part: Part): Contender[] {
  return claimantsOf(state, part).filter(
    (claimant) =>
      confidenceOf(claimant) >= state.terms.policy.minConfidence &&
      !part.barred.some(({ agent }) => agent === claimant.member.id),
  );
}

/** Any member, whether it claimed the subtask or a person named it. */
export function contender(state: Deliberation, part: Part, agent: string): Contender {
  const [found] = describe(state, part, ({ id }) => id === agent);
  if (!found) throw new Error(`${agent} is not a member of this deliberation.`);
  return found;
}

export function confidenceOf({ position, record }: Contender): number {
  return position.confidence ?? chanceOf(record, undefined, 1);
}

/** The consequence that bars a contender, if it crosses a boundary of the constitution. */
export function bar(state: Deliberation, part: Part, each: Contender, moment: Moment): Barred | undefined {
  const { constitution } = state.terms;
  const violation = constitution && findViolation(constitution, moment, factsAbout(state, part, each));
  return (
    violation && { type: 'barred', subtask: part.subtask.id, agent: each.member.id, moment, ...violation }
  );
}

export function factsAbout(state: Deliberation, part: Part, { member, position, record }: Contender): Facts {
  const { id, kind, description } = state.task;
  const { costUsd: usd, tokens } = totalOf(costsOf(state));
  return {
    task: { id, kind, description },
    subtask: part.subtask,
    agent: { id: member.id, skills: member.skills, score: record.score },
    position,
    attempt: part.attempts.length + 1,
    inputs: inputsOf(state, part),
    spent: { usd, tokens },
  };
}

function describe(state: Deliberation, part: Part, wanted: (member: Member) => boolean): Contender[] {
  const { members } = state.terms;
  const assessment = answersTo(state, 'assess')[0]?.reply.find(({ subtask }) => subtask === part.subtask.id);
  const records = new Map(assessment?.records.map((record) => [record.agent, record]));
  const bids = new Map(answersTo(state, 'bid').map(({ agent, reply }) => [agent, reply]));
  const latestArguments = new Map(answersTo(part, 'argue').map(({ agent, reply }) => [agent, reply]));
  const resolve = (names: readonly string[] = []) =>
    members.filter(({ id }) => names.some((name) => sameName(name, id))).map(({ id }) => id);

  return members.flatMap((member) => {
    if (!wanted(member)) return [];

    const record = records.get(member.id) ?? blankRecord(member.id);
    const bid = bids.get(member.id);
    const argument = latestArguments.get(member.id);
    const quote = bid?.costUsd ?? member.costUsd;
    const usd = quote === undefined ? record.costUsd : quote + record.overrunUsd;

    const position = {
      agent: member.id,
      text: argument?.text ?? bid?.reasoning ?? '',
      confidence: bid?.confidence,
      costUsd: quote,
      evidence: argument?.evidence ?? [],
      attacks: argument ? resolve(argument.attacks) : [],
      supports: argument ? resolve(argument.supports) : [],
    };
    return [
      { member, position, record, estimate: { usd, tokens: bid?.tokens ?? record.tokens, ms: bid?.ms } },
    ];
  });
}
