import { useId } from 'preact/hooks';
import { shortened } from '../../../src/base/phrases.js';
import type { Position } from '../../../src/council/agent.js';
import type { Ballot, Ranked } from '../../../src/council/election/ballot.js';
import { initials, useTint } from '../parts/agent.js';
import { Scroller, useWidth } from '../parts/layout.js';
import { figure } from '../parts/words.js';

const RADIUS = 27;
const VOTER_RADIUS = 12;
const MIN_SEAT = 104;
const LETTER_WIDTH = 7;
/** From a contender's centre to below its labels, where votes arrive. */
const LABELS = RADIUS + 46;
const VOTE_DROP = 52;

interface Props {
  positions: readonly Position[];
  ranking: readonly Ranked[];
  leader: string | undefined;
  voters: readonly string[];
  ballots: readonly Ballot[];
}

/** Contenders in a row, with attacks and support as arcs above them and the votes coming from below. */
export function ArgumentGraph({ positions, ranking, leader, voters, ballots }: Props) {
  const [box, available] = useWidth();
  const tint = useTint();
  const arrow = useId();

  const width = Math.max(available, MIN_SEAT * Math.max(positions.length, voters.length));
  const contenders = positions.map(({ agent }) => agent);
  const xIn = (row: readonly string[], agent: string) => ((row.indexOf(agent) + 0.5) * width) / row.length;
  const nameIn = (row: readonly string[], agent: string) =>
    shortened(agent, Math.floor(width / row.length / LETTER_WIDTH));

  const edges = edgesBetween(positions);
  const top = RADIUS + 12 + Math.max(0, ...edges.map(({ lift }) => lift / 2 + 8));
  const bottom = top + LABELS + VOTE_DROP;

  // Voters stand in the order of their choices, so that no two votes cross.
  const choiceOf = (voter: string) =>
    contenders.indexOf(ballots.find((ballot) => ballot.voter === voter)?.for ?? '');
  const bench = voters.toSorted((a, b) => choiceOf(a) - choiceOf(b));

  return (
    <div ref={box} class="argument-graph">
      <Scroller label="Argument graph">
        <svg
          width={width}
          height={voters.length > 0 ? bottom + 36 : top + LABELS}
          role="img"
          aria-label={describe(edges, ballots)}
        >
          {(['attacks', 'supports'] as const).map((kind) => (
            <marker
              key={kind}
              id={`${arrow}-${kind}`}
              class={kind}
              viewBox="0 0 8 8"
              refX="6"
              refY="4"
              markerWidth="6"
              markerHeight="6"
              orient="auto"
            >
              <path d="M0 0 8 4 0 8z" />
            </marker>
          ))}

          {edges.map(({ from, to, kind, lift }) => (
            <path
              key={`${from} ${kind} ${to}`}
              class={`edge ${kind}`}
              d={arc(xIn(contenders, from), xIn(contenders, to), top, lift)}
              marker-end={`url(#${arrow}-${kind})`}
            />
          ))}

          {ballots.map(({ voter, for: choice }) => {
            const [from, to] = [xIn(bench, voter), xIn(contenders, choice)];
            const middle = top + LABELS + (VOTE_DROP - VOTER_RADIUS) / 2;
            const d = `M${from} ${bottom - VOTER_RADIUS - 3}C${from} ${middle} ${to} ${middle} ${to} ${top + LABELS}`;
            return <path key={voter} class="vote tinted" style={tint(choice)} d={d} />;
          })}

          {positions.map(({ agent, confidence }) => {
            const strength = ranking.find((ranked) => ranked.agent === agent)?.strength;
            const share = strength ?? confidence;

            return (
              <g
                key={agent}
                class="contender tinted"
                style={tint(agent)}
                transform={`translate(${xIn(contenders, agent)} ${top})`}
              >
                <circle class="track" r={RADIUS} />
                <circle
                  class="ring"
                  r={RADIUS}
                  pathLength={1}
                  stroke-dasharray={`${share ?? 0} 1`}
                  transform="rotate(-90)"
                />
                <circle class={agent === leader ? 'face elected' : 'face'} r={RADIUS - 6} />
                <text class="initials">{initials(agent)}</text>
                <text class="name" y={RADIUS + 20}>
                  {nameIn(contenders, agent)}
                </text>
                <text y={RADIUS + 36}>
                  {share !== undefined && `${strength === undefined ? 'bid' : 'strength'} ${figure(share)}`}
                </text>
              </g>
            );
          })}

          {bench.map((voter) => (
            <g
              key={voter}
              class="voter tinted"
              style={tint(voter)}
              transform={`translate(${xIn(bench, voter)} ${bottom})`}
            >
              <circle class={choiceOf(voter) < 0 ? 'face undecided' : 'face'} r={VOTER_RADIUS} />
              <text class="initials">{initials(voter)}</text>
              <text y={VOTER_RADIUS + 16}>{nameIn(bench, voter)}</text>
            </g>
          ))}
        </svg>
      </Scroller>
      <ul class="legend" aria-hidden="true">
        <li class="attacks">attacks</li>
        <li class="supports">supports</li>
        <li class="votes">votes for</li>
      </ul>
      {ranking.length > 0 && (
        <small>Strength is the weight of its case, after evidence, attacks and support.</small>
      )}
    </div>
  );
}

interface Edge {
  from: string;
  to: string;
  kind: 'attacks' | 'supports';
  lift: number;
}

/** An arc rises with the seats that it spans, and one that runs right rises above its answer. */
function edgesBetween(positions: readonly Position[]): Edge[] {
  return positions.flatMap((source, start) =>
    positions.flatMap((target, end) =>
      (['attacks', 'supports'] as const)
        .filter((kind) => target !== source && source[kind].includes(target.agent))
        .map((kind) => {
          const lift = 44 * Math.min(4, Math.abs(end - start)) - (end > start ? 0 : 26);
          return { from: source.agent, to: target.agent, kind, lift };
        }),
    ),
  );
}

function arc(from: number, to: number, centre: number, lift: number): string {
  const direction = Math.sign(to - from);
  const angle = Math.min(1.4, 0.15 + lift / 70);
  const [dx, dy] = [direction * (RADIUS + 7) * Math.cos(angle), (RADIUS + 7) * Math.sin(angle)];

  return `M${from + dx} ${centre - dy}Q${(from + to) / 2} ${centre - dy - lift} ${to - dx} ${centre - dy}`;
}

function describe(edges: readonly Edge[], ballots: readonly Ballot[]): string {
  const sentences = [
    ...edges.map(({ from, kind, to }) => `${from} ${kind} ${to}.`),
    ...ballots.map((ballot) => `${ballot.voter} votes for ${ballot.for}.`),
  ];
  return sentences.join(' ') || 'Nobody has attacked, supported or voted.';
}
