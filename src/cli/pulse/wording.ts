import { minuteOf } from '../../base/time.js';
import type { Statement } from '../../pulse/artifacts/direction.js';
import type { Assessment, Neighbour } from '../../pulse/filter/assess.js';
import { SIGNED } from '../../pulse/gates/condition.js';
import type { GateResult } from '../../pulse/gates/gate.js';
import type { DailyStatus } from '../../pulse/rhythm/digest.js';
import type { ClaimResult, DoneResult, ReleaseResult, RenewResult } from '../../pulse/work/claims.js';
import { oneLine } from '../output.js';

export function placed({ file, line }: { file?: string; line?: number }, text: string): string {
  return file ? `${file}${line ? `:${line}` : ''}: ${text}` : text;
}

/** A title over its points, or nothing if there are none. */
export function section(title: string, points: readonly string[]): string[] {
  return points.length
    ? [[title, ...points.map((point) => `- ${point.replaceAll('\n', '\n  ')}`)].join('\n')]
    : [];
}

export function assessmentLines({ repeats, exclusions, near, goals, outcomes }: Assessment): string[] {
  const quoted = (label: string) => (found: Statement) =>
    `  ${label.padEnd(10)} "${oneLine(found.text)}"\n${' '.repeat(13)}${found.file}:${found.line}`;
  const neighbour = (label: string) => (found: Neighbour) => {
    const status = found.reason ? `${found.status}: ${oneLine(found.reason)}` : found.status;
    const source = `${found.file}:${found.line}${found.unsynced ? ' (after the next sync)' : ''}`;
    return `  ${label.padEnd(10)} ${found.id} "${oneLine(found.text)}" (${status})\n${' '.repeat(13)}${source}`;
  };

  return [
    ...repeats.map(neighbour('Repeats')),
    ...exclusions.map(quoted('Excluded')),
    ...[...outcomes, ...goals].map(quoted('May serve')),
    ...near.map(neighbour('Near')),
  ];
}

export function describeGate({ phase, item, ok, conditions, signedBy, branch, commit }: GateResult): string {
  const lines = conditions.flatMap(({ name, problems }) => [
    `${problems.length ? 'FAIL' : 'ok  '}  ${name}`,
    ...problems.map((problem) => placed(problem, problem.message).replace(/^/gm, '        ')),
  ]);
  const where = `${branch ? ` on ${branch}` : ''}${commit ? ` at ${commit.slice(0, 7)}` : ''}`;
  const awaitsSignature =
    !ok && conditions.every(({ name, problems }) => name === SIGNED || problems.length === 0);
  const signed = ok && signedBy.length ? `, signed by ${signedBy.join(', ')}` : '';

  return [
    ...lines,
    '',
    `The ${phase} gate ${ok ? 'passes' : 'fails'}${item ? ` for ${item}` : ''}${where}${signed}.`,
    ...(awaitsSignature
      ? [`A person signs it with formicary pulse gate ${phase}${item ? ` --item ${item}` : ''} --sign.`]
      : []),
  ].join('\n');
}

export function describeClaim(result: ClaimResult | RenewResult | ReleaseResult | DoneResult): string {
  const { id } = result;

  switch (result.kind) {
    case 'won':
      return [
        `${id} is claimed by ${result.by} until ${minuteOf(result.expiresAt)}.`,
        ...(result.expired
          ? [
              `${result.expired.by} held it until ${minuteOf(result.expired.at)}, and did not release it. Check that they have stopped.`,
            ]
          : []),
        ...result.overlaps.map(
          (other) => `Overlap: ${other.by} claimed ${other.files.join(', ')} for ${other.id}.`,
        ),
        ...result.waitingFor.map((other) => `It depends on ${other}, which is not finished.`),
      ].join('\n');
    case 'held':
      return `${id} is held by ${result.by}${result.expiresAt ? ` until ${minuteOf(result.expiresAt)}` : ', as the backlog says'}.`;
    case 'closed':
      return `${id} is not open for work: it is ${result.status}.`;
    case 'renewed':
      return `${id} is yours until ${minuteOf(result.expiresAt)}.`;
    case 'released':
      return `${id} is released.`;
    case 'unclaimed':
      return `You hold no claim on ${id}.`;
    case 'in review':
      return `${id} is in review. It is done when a commit with this trailer reaches main:\n\n  ${result.trailer}`;
    case 'done':
      return `${id} is done.`;
  }
}

export function describeStatus({ by, done, next, blocked }: Omit<DailyStatus, 'date'>): string {
  const parts = Object.entries({ done, next, blocked }).flatMap(([part, text]) =>
    text ? [`${part}: ${text}`] : [],
  );
  return `${by}, ${parts.join('; ')}`;
}
