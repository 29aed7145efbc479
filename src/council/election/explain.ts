import { dollars, percent } from '../../base/phrases.js';
import type { Elected } from '../deliberation/events.js';
import type { Ranked } from './ballot.js';

/** Chances this close are told as much the same. */
const CLOSE = 0.05;
/** From here up, wrong work that gets through is given as the reason for paying more. */
const LEAKY = 0.15;

/** Who leads, and why, for someone who has read nothing else. */
export function electionText(election: Elected): string {
  const { leader, dissent } = election;
  const others = dissent.map(({ voter, for: choice }) => `${voter} voted for ${choice}`);
  return [`${leader} leads: ${reasonFor(election)}`, ...others].join('; ');
}

function reasonFor({ leader, method, ranking, leak }: Elected): string {
  const own = ranking.find(({ agent }) => agent === leader);
  const [rival] = ranking.filter((each) => each !== own).sort((a, b) => b.chance - a.chance);
  if (!own || !rival) return 'no other agent can take it now';

  if (method === 'vote') return 'more than two thirds of the voters chose it';
  if (method === 'objection') return `most voters preferred another to ${ranking[0]?.agent}`;
  if (method === 'tie_break')
    return own.tieBreak > rival.tieBreak
      ? `it is level with ${rival.agent}, and has the better record`
      : `nothing tells it from ${rival.agent} yet, so it was drawn by lot`;

  const favourite = ranking.reduce((best, each) => (each.standing > best.standing ? each : best));
  if (favourite.standing > own.standing)
    return method === 'strength'
      ? `it made a stronger case than ${favourite.agent}`
      : `the constitution prefers it to ${favourite.agent}`;

  return own.isUntried && !rival.isUntried ? 'it has not been tried yet' : comparison(own, rival, leak);
}

function comparison(own: Ranked, rival: Ranked, leak = 0): string {
  const chances = `${rival.agent} (${percent(own.chance)} against ${percent(rival.chance)})`;
  const edge = own.chance - rival.chance;
  const saving = own.costUsd === undefined || rival.costUsd === undefined ? 0 : rival.costUsd - own.costUsd;

  if (saving > 0 && edge < -CLOSE) {
    const why = leak < LEAKY ? 'as wrong work is seldom accepted' : 'all the same';
    return `less likely to succeed than ${chances}, but ${dollars(saving)} cheaper, and worth a try ${why}`;
  }
  if (edge < -CLOSE) return `less likely to succeed than ${chances}, but expected to cost less`;

  const isClose = edge <= 0 || (edge <= CLOSE && saving >= 0);
  const odds = isClose ? `about as likely to succeed as ${chances}` : `likelier to succeed than ${chances}`;
  if (saving >= 0) return saving > 0 ? `${odds}, and ${dollars(saving)} cheaper` : odds;

  return edge > 0
    ? `${odds}, which is worth ${dollars(-saving)} more${riskText(leak)}`
    : `${odds}, and little tried`;
}

function riskText(leak: number): string {
  if (leak === 1) return ', as nothing checks the work';
  return leak >= LEAKY ? `, as about ${percent(leak)} of wrong work may be accepted` : '';
}
