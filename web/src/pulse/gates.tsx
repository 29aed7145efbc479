import { useState } from 'preact/hooks';
import { shortened } from '../../../src/base/phrases.js';
import type { Condition } from '../../../src/pulse/gates/condition.js';
import type { GateResult } from '../../../src/pulse/gates/gate.js';
import type { Phase } from '../../../src/pulse/settings.js';
import type { Item } from '../../../src/pulse/work/item.js';
import type { GateRun } from '../../../src/server/gate-runs.js';
import { useSession } from '../data/session.js';
import { useAction } from '../data/use-action.js';
import { useLoad } from '../data/use-load.js';
import { Badge, Tick } from '../parts/badge.js';
import { Icon } from '../parts/icon.js';
import { firstLine } from '../parts/long-text.js';
import { Output } from '../parts/output.js';
import { Failure, Loaded } from '../parts/states.js';
import { Time } from '../parts/time.js';
import { refine } from '../shell/address.js';
import { unlessConfirmed } from './idea-decision.js';

const POLL_MS = 5000;
const PROBLEMS_SHOWN = 3;
const PHASE_NAMES: Record<Phase, string> = {
  analysis: 'Analysis',
  requirements: 'Requirements',
  architecture: 'Architecture',
  coding: 'Coding',
  testing: 'Testing',
  security: 'Security',
  release: 'Release',
};

export function Gates({ items, item }: { items: readonly Item[]; item: string | undefined }) {
  const { api } = useSession();
  const all = useLoad(() => api.gates({ item }), [item], { everyMs: POLL_MS });

  return (
    <>
      <p class="muted">A gate lists what must hold before a phase of the work counts as finished.</p>
      <label class="row">
        <span class="muted">Gates of</span>
        <select value={item ?? ''} onChange={({ currentTarget }) => refine({ item: currentTarget.value })}>
          <option value="">the whole project</option>
          {items
            .filter(({ type, status }) => type !== 'adr' && status !== 'done')
            .map(({ id, title }) => (
              <option key={id} value={id}>
                {id} {shortened(title, 40)}
              </option>
            ))}
        </select>
      </label>

      <Loaded from={all}>
        {({ gates, signed, runs }) =>
          (Object.keys(PHASE_NAMES) as Phase[]).map((phase) => (
            <Gate
              key={`${phase} ${item}`}
              phase={phase}
              item={item}
              read={gates.find((gate) => gate.phase === phase)}
              last={runs.find((run) => run.phase === phase)}
              needsSignature={signed.includes(phase)}
              isNext={gates.find(({ ok }) => !ok)?.phase === phase}
            />
          ))
        }
      </Loaded>
    </>
  );
}

interface GateProps {
  phase: Phase;
  item: string | undefined;
  /** Missing for a gate that runs the team's commands, which only an operator starts. */
  read: GateResult | undefined;
  last: GateRun | undefined;
  needsSignature: boolean;
  /** The first gate that does not pass. */
  isNext: boolean;
}

function Gate({ phase, item, read, last, needsSignature, isNext }: GateProps) {
  const { api, mayOperate } = useSession();
  const [opensAtFirst] = useState(isNext);
  const action = useAction();

  const gate = read ?? last?.result;
  const isRunning = action.isBusy || Boolean(last && !last.result);
  const met = gate?.conditions.filter(({ problems }) => problems.length === 0).length;

  const run = async () => {
    const result = await api.runGate({ phase, item });
    return `The ${phase} gate ${result.ok ? 'passes' : 'does not pass'}.`;
  };
  const sign = async () => {
    const result = await api.signGate({ phase, item });
    return result.ok
      ? `Signed the ${phase} gate.${unlessConfirmed(result.confirmed)}`
      : 'Not signed: its other conditions must hold first.';
  };

  return (
    <details class="card folding" open={opensAtFirst}>
      <summary>
        <Icon name="next" />
        <h2>{PHASE_NAMES[phase]}</h2>
        <small>
          {gate ? `${met} of ${gate.conditions.length} conditions hold` : "runs the team's commands"}
          {gate?.signedBy.length ? ` · signed by ${gate.signedBy.join(', ')}` : null}
        </small>
        <span class="row push">
          <span class="pips" aria-hidden="true">
            {gate?.conditions.map(({ name, problems }) => (
              <span key={name} class={problems.length === 0 ? 'good' : undefined} />
            ))}
          </span>
          {gate ? (
            <Badge tone={gate.ok ? 'good' : 'warn'}>{verdictOf(gate, Boolean(read))}</Badge>
          ) : (
            <Badge tone={isRunning ? 'live' : 'quiet'}>{isRunning ? 'running' : 'not run'}</Badge>
          )}
        </span>
      </summary>

      {!read && last && (
        <p class="muted">
          {last.result ? 'As it was when' : 'Running since'} {last.by} started it,{' '}
          <Time at={last.startedAt} />.
        </p>
      )}
      {gate?.commit && (
        <p class="muted">
          It is about commit <code>{gate.commit.slice(0, 7)}</code>
          {gate.branch && (
            <>
              {' '}
              of <code>{gate.branch}</code>
            </>
          )}
          .
        </p>
      )}
      <ul class="entry">
        {gate?.conditions.map((condition) => (
          <ConditionLine key={condition.name} {...condition} />
        ))}
      </ul>
      <Failure error={action.error} />
      {!mayOperate && !gate && <p class="muted">Only an operator can run it.</p>}
      {mayOperate && (!read || needsSignature) && (
        <div class="actions">
          {!read && (
            <button type="button" aria-disabled={action.isBusy} onClick={() => action.run(run)}>
              {isRunning ? 'Running…' : 'Run the gate'}
            </button>
          )}
          {needsSignature && (
            <button type="button" aria-disabled={action.isBusy} onClick={() => action.run(sign)}>
              Sign
            </button>
          )}
        </div>
      )}
    </details>
  );
}

function verdictOf({ ok }: GateResult, isCurrent: boolean): string {
  if (isCurrent) return ok ? 'passes' : 'not yet';
  return ok ? 'last run passed' : 'last run failed';
}

function ConditionLine({ name, problems }: Condition) {
  const [most, setMost] = useState(PROBLEMS_SHOWN);

  return (
    <li class="judgement">
      <Tick ok={problems.length === 0} />
      <div>
        <span class="unseen">{problems.length === 0 ? 'Holds: ' : 'Does not hold: '}</span>
        {name}
        {problems.slice(0, most).map(({ message, file, line, output }, index) => (
          <div key={index}>
            <p class="prose muted">
              {output ? firstLine(message) : message} {file && <code>{line ? `${file}:${line}` : file}</code>}
            </p>
            {output && <Output value={output} label={`Output: ${name}`} />}
          </div>
        ))}
        {problems.length > most && (
          <p>
            <button type="button" class="link" onClick={() => setMost(problems.length)}>
              Show {problems.length - most} more
            </button>
          </p>
        )}
      </div>
    </li>
  );
}
