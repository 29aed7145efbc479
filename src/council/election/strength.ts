import type { Evidence } from '../agent.js';

const SUPPORT = 0.4;
const ATTACK = 0.5;
/** Each pass shrinks the error by SUPPORT + ATTACK, so a step this small is within 0.001 of the limit. */
const SETTLED = 0.0001;
const KNEE = 0.1;

export interface Node {
  agent: string;
  weight: number;
  attacks: readonly string[];
  supports: readonly string[];
}

/**
 * A standing as a weight in (0, 1], moved by evidence: pieces that average 0.5 change nothing, perfect ones
 * give the square root. So evidence can settle a close contest, and cannot outweigh a record.
 */
export function weightOf(standing: number, evidence: readonly Evidence[]): number {
  const scaled = standing >= KNEE ? Math.min(1, standing) : KNEE / (1 + (KNEE - standing) / KNEE);
  if (evidence.length === 0) return scaled;

  const logs = evidence.map(({ value, uncertainty = 0 }) => Math.log(value * (1 - uncertainty / 2)));
  const geometricMean = Math.exp(logs.reduce((sum, log) => sum + log) / logs.length);
  return scaled ** (1.5 - geometricMean);
}

/**
 * Each position's strength, in the order given: its weight, raised by support and lowered by attack, until that
 * settles. Only the strongest supporter and attacker count: a sum diverges when three positions attack each other,
 * and a mean lets a weak attacker help its target.
 */
export function strengthsOf(nodes: readonly Node[]): number[] {
  const pointingAt = (target: Node, edge: 'attacks' | 'supports') =>
    nodes.flatMap((node, index) => (node !== target && node[edge].includes(target.agent) ? [index] : []));

  const graph = nodes.map((node) => ({
    weight: node.weight,
    supporters: pointingAt(node, 'supports'),
    attackers: pointingAt(node, 'attacks'),
  }));

  let strengths = nodes.map(({ weight }) => Math.max(0, weight));
  const strongest = (indexes: number[]) => Math.max(0, ...indexes.map((index) => strengths[index] ?? 0));

  for (;;) {
    const next = graph.map(({ weight, supporters, attackers }) =>
      Math.max(0, weight + SUPPORT * strongest(supporters) - ATTACK * strongest(attackers)),
    );
    const settled = next.every((strength, index) => Math.abs(strength - (strengths[index] ?? 0)) < SETTLED);

    strengths = next;
    if (settled) return strengths;
  }
}
