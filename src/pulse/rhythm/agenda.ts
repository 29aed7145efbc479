import { dayOf, daysBefore } from '../../base/time.js';
import { type Goal, goalsIn, outcomesIn } from '../artifacts/direction.js';
import { isWork } from '../artifacts/ids.js';
import { isFinal } from '../artifacts/statuses.js';
import { slowReviews } from '../check/team-rules.js';
import { type AssessedIdea, assessorOf, triage } from '../filter/assess.js';
import { ideasOf } from '../filter/ideas.js';
import type { PulseSettings } from '../settings.js';
import type { Board } from '../work/board.js';
import { readyItems } from '../work/claims.js';
import type { Listing } from '../work/item.js';
import { describeHalt } from '../work/reports.js';
import { finishedSince, statusesSince } from './digest.js';
import { type Hat, hatsAt } from './hats.js';

export const MEETINGS = ['sync', 'direction', 'roadmap'] as const;

export type Meeting = (typeof MEETINGS)[number];

export interface Topic {
  title: string;
  minutes: number;
  points: string[];
}

export interface Agenda {
  meeting: Meeting;
  minutes: number;
  hats: Hat[];
  topics: Topic[];
}

export interface OutcomeProgress extends Goal {
  /** The items that serve it, leaving out those that were dropped. */
  items: string[];
  done: number;
}

const TOPICS = { sync: syncTopics, direction: directionTopics, roadmap: roadmapTopics };
const TOP_PRIORITIES = 7;

export function agendaOf(board: Board, settings: PulseSettings, meeting: Meeting): Agenda {
  const topics = TOPICS[meeting](board, settings);
  const minutes = topics.reduce((sum, topic) => sum + topic.minutes, 0);

  return { meeting, minutes, hats: hatsAt(board.now, settings), topics };
}

export function progressOf(board: Board, all = board.items()): OutcomeProgress[] {
  const items = all.filter(({ status }) => status === 'done' || !isFinal(status));

  return outcomesIn(board.tree).map((outcome) => {
    const serving = items.filter((item) => item.outcome && [outcome.id, outcome.text].includes(item.outcome));
    return {
      ...outcome,
      items: serving.map(({ id }) => id),
      done: serving.filter(({ status }) => status === 'done').length,
    };
  });
}

function syncTopics(board: Board, settings: PulseSettings): Topic[] {
  const blockers = [
    ...statusesSince(board, daysBefore(board.now, 4)).flatMap(({ by, blocked }) =>
      blocked ? [`${by}: ${blocked}`] : [],
    ),
    ...board.items().flatMap((item) => {
      if (item.halt) return [`${named(item)}, ${describeHalt(item.halt)}`];
      return item.status === 'blocked' ? [`${named(item)} is blocked`] : [];
    }),
    ...slowReviews(board, settings).map(
      (item) => `${named(item)} has waited ${item.hours} hours for its review`,
    ),
  ];
  const priorities = readyItems(board).slice(0, TOP_PRIORITIES);

  return [
    { title: 'Blockers', minutes: 10, points: blockers },
    { title: 'Ideas to accept, reject or defer', minutes: 15, points: triage(board).map(ideaPoint) },
    {
      title: 'Are these the next priorities?',
      minutes: 5,
      points: priorities.map((item) => `${item.priority ?? 'No priority'}: ${named(item)}`),
    },
  ];
}

function directionTopics(board: Board): Topic[] {
  const since = daysBefore(board.now, 14);
  const outcomes = progressOf(board);
  const current = outcomes.filter(({ isCurrent }) => isCurrent);

  const learned = [
    ...finishedSince(board, since).map((item) => `Finished: ${named(item)}`),
    ...board.events.flatMap((event) =>
      event.kind === 'handoff' && event.note && event.at > since
        ? [`${event.item ?? event.phase}: ${event.note}`]
        : [],
    ),
    ...ideasOf(board).flatMap(({ status, text, decision }) =>
      status === 'rejected' && decision && decision.date >= dayOf(since)
        ? [`Rejected: ${text} (${decision.reason})`]
        : [],
    ),
  ];
  const choices = [
    ...(current.length < 3 || current.length > 5
      ? [`The roadmap has ${current.length} current outcomes`]
      : []),
    ...outcomes.filter(({ isCurrent }) => !isCurrent).map(({ text }) => `Not current: ${text}`),
    ...openWork(board).flatMap((item) => (item.outcome ? [] : [`${named(item)} serves no outcome`])),
  ];

  return [
    {
      title: 'Where the outcomes stand',
      minutes: 20,
      points: current.map(({ text, items, done }) => `${text}: ${done} of ${items.length} items done`),
    },
    { title: 'What we learned', minutes: 30, points: learned },
    { title: 'Choose 3 to 5 outcomes', minutes: 40, points: choices },
  ];
}

function roadmapTopics(board: Board): Topic[] {
  const assess = assessorOf(board);
  const outcomes = outcomesIn(board.tree).map((outcome) => ({
    ...outcome,
    goals: assess(outcome.text).goals.map(({ text }) => text),
  }));

  const goals = goalsIn(board.tree).map(({ text }) => {
    const serving = outcomes
      .filter((outcome) => outcome.goals.includes(text))
      .map((outcome) => outcome.id ?? outcome.text);
    return `${text} (${serving.length ? `near ${serving.join(', ')}` : 'no outcome shares its words'})`;
  });
  const drift = [
    ...outcomes.flatMap(({ text, goals: served }) =>
      served.length ? [] : [`"${text}" shares no words with a goal`],
    ),
    ...openWork(board).flatMap((item) =>
      assess(item.title).exclusions.map(({ text }) => `${named(item)} runs into "${text}"`),
    ),
  ];
  const deferred = ideasOf(board).filter(({ status }) => status === 'deferred');

  return [
    { title: 'Does each goal of the analysis have an outcome?', minutes: 25, points: goals },
    { title: 'Has the roadmap left the analysis?', minutes: 25, points: drift },
    {
      title: 'Deferred ideas',
      minutes: 10,
      points: deferred.map(({ id, text, decision }) => `${id} ${text} (${decision?.reason})`),
    },
  ];
}

function ideaPoint({ id, text, repeats, exclusions, goals, outcomes }: AssessedIdea): string {
  const notes = [
    ...repeats.map((other) => `repeats ${other.id}, ${other.status}`),
    ...exclusions.map((exclusion) => `runs into "${exclusion.text}"`),
    ...[...outcomes, ...goals].map((served) => `may serve "${served.text}"`),
  ];
  return `${id} ${text}${notes.length ? ` (${notes.join('; ')})` : ''}`;
}

function openWork(board: Board) {
  return board.items().filter(({ id, status }) => isWork(id) && !isFinal(status));
}

function named({ id, title }: Listing): string {
  return `${id} ${title}`;
}
