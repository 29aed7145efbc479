import { shortened } from '../../../src/base/phrases.js';
import { useTint } from '../parts/agent.js';
import { useWidth } from '../parts/layout.js';

const HEIGHT = 250;
const MARGIN = { top: 12, right: 16, bottom: 42, left: 40 };
const LABEL = { room: 112, height: 14, letter: 6.2, letters: 16 };
const LEVELS = [0, 0.25, 0.5, 0.75, 1];

export interface Series {
  agent: string;
  /** `y` is a share. A point with a radius gets a dot. */
  points: { x: number; y: number; radius?: number; note?: string }[];
}

interface Props {
  description: string;
  series: readonly Series[];
  x: { title: string; ticks: number[]; word(value: number): string };
  /** Without `ticks`, it runs from 0 to 1. */
  y: { ticks?: number[]; word(value: number): string };
  /** Draws the line on which x equals y. */
  withDiagonal?: boolean;
  /** Keeps room on the right, for the names of lines that run to the end. */
  withRoom?: boolean;
}

/** Agents' figures as lines and dots. Each series is named at its last point, so colour is not needed. */
export function Chart({ description, series, x, y, withDiagonal, withRoom }: Props) {
  const [box, width] = useWidth();
  const tint = useTint();

  const [low = 0, high = 1] = [x.ticks[0], x.ticks.at(-1)];
  const levels = y.ticks ?? LEVELS;
  const [least = 0, most = 1] = [levels[0], levels.at(-1)];
  const right = width - (withRoom ? LABEL.room : MARGIN.right);
  const floor = HEIGHT - MARGIN.bottom;
  const across = (value: number) =>
    MARGIN.left + 8 + ((value - low) / (high - low)) * (right - MARGIN.left - 8);
  const up = (share: number) => floor - ((share - least) / (most - least)) * (floor - MARGIN.top);

  const ends = series.flatMap(({ agent, points }) =>
    points.slice(-1).map((end) => ({ agent, x: across(end.x), y: up(end.y), gap: (end.radius ?? 3.5) + 5 })),
  );

  return (
    <div ref={box} class="chart">
      <svg width={width} height={HEIGHT} role="img" aria-label={description}>
        <g class="grid">
          {levels.map((level) => (
            <g key={level} transform={`translate(0 ${up(level)})`}>
              <line x1={MARGIN.left} x2={right} />
              <text class="up" x={MARGIN.left - 6}>
                {y.word(level)}
              </text>
            </g>
          ))}
          {x.ticks.map((tick) => (
            <text key={tick} x={across(tick)} y={floor + 18}>
              {x.word(tick)}
            </text>
          ))}
          <text x={(MARGIN.left + right) / 2} y={HEIGHT - 5}>
            {x.title}
          </text>
        </g>
        {withDiagonal && <line class="ideal" x1={across(0)} y1={up(0)} x2={across(1)} y2={up(1)} />}

        {series.map(({ agent, points }) => (
          <g key={agent} class="tinted" style={tint(agent)}>
            <polyline points={points.map((point) => `${across(point.x)},${up(point.y)}`).join(' ')} />
            {points.map(
              (point, index) =>
                point.radius && (
                  <circle key={index} cx={across(point.x)} cy={up(point.y)} r={point.radius}>
                    <title>{`${agent}: ${point.note}`}</title>
                  </circle>
                ),
            )}
          </g>
        ))}

        {spread(ends, width).map(({ agent, x, y, isBefore }) => (
          <text
            key={agent}
            class={isBefore ? 'label before tinted' : 'label tinted'}
            style={tint(agent)}
            x={x}
            y={y}
          >
            {shortened(agent, LABEL.letters)}
          </text>
        ))}
      </svg>
    </div>
  );
}

/** Sets each label beside its point, and moves it down until it covers no other. */
function spread(ends: { agent: string; x: number; y: number; gap: number }[], width: number) {
  const placed: { agent: string; x: number; y: number; left: number; right: number; isBefore: boolean }[] =
    [];

  for (const end of ends.toSorted((a, b) => a.y - b.y || b.x - a.x)) {
    const length = LABEL.letter * Math.min(end.agent.length, LABEL.letters);
    const isBefore = end.x + end.gap + length > width;
    const x = isBefore ? end.x - end.gap : end.x + end.gap;
    const [left, right] = isBefore ? [x - length, x] : [x, x + length];

    const above = placed.filter((other) => other.left < right && left < other.right);
    const y = Math.max(end.y, ...above.map((other) => other.y + LABEL.height));
    placed.push({ agent: end.agent, x, y, left, right, isBefore });
  }
  return placed;
}

/** Round ticks from zero to just past `max`. */
export function ticksTo(max: number): number[] {
  const rough = max / 4;
  const magnitude = 10 ** Math.floor(Math.log10(rough));
  const step = magnitude * ([1, 2, 5].find((factor) => factor * magnitude >= rough) ?? 10);

  return Array.from({ length: Math.floor(max / step) + 2 }, (_, index) => index * step);
}
