import type { Output } from '../../../src/entries/client.js';
import { useSession } from '../data/session.js';
import { statusChanges, useLoad } from '../data/use-load.js';
import { AgentName, useTint } from '../parts/agent.js';
import { Badge, Bar, Status } from '../parts/badge.js';
import { Empty, Loaded } from '../parts/states.js';
import { Time } from '../parts/time.js';
import { counted, figure } from '../parts/words.js';

type Member = Output<'agents'>['agents'][number];
type Server = Output<'nodes'>['nodes'][number];

const FRESH = { when: statusChanges, everyMs: 5000 };
const KINDS = {
  a2a: 'over A2A',
  acp: 'over the Agent Client Protocol',
  command: 'a command',
  model: 'a model endpoint',
  former: 'no longer in the settings',
};

/** The servers on top, and hanging from them the agents that they call. */
export function Topology() {
  const { api } = useSession();
  const fleet = useLoad(() => Promise.all([api.nodes(), api.agents()]), [], FRESH);

  return (
    <Loaded from={fleet}>
      {([{ nodes }, { agents }]) => {
        const members = agents.filter(({ kind }) => kind !== 'former');
        const former = agents.filter(({ kind }) => kind === 'former').map(({ id }) => id);

        return (
          <>
            <div class="canvas topology">
              <ul class="servers" aria-label="Servers">
                {nodes.map((node) => (
                  <ServerCard key={node.id} node={node} />
                ))}
              </ul>
              {members.length > 0 && (
                <ul class="members" aria-label="Agents">
                  {members.map((member) => (
                    <MemberCard key={member.id} member={member} />
                  ))}
                </ul>
              )}
            </div>
            {former.length > 0 && (
              <p class="muted">With a record, but no longer in the settings: {former.join(', ')}.</p>
            )}
            {members.length === 0 && (
              <Empty icon="council" title="There are no agents">
                <p>
                  Add them under <code>agents:</code> in <code>formicary.yaml</code>, and start the server
                  again.
                </p>
              </Empty>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

function ServerCard({ node: { id, self, url, version, startedAt, health, runningTasks } }: { node: Server }) {
  return (
    <li class="card">
      <div class="row">
        <h2>{id}</h2>
        {self && <Badge>this server</Badge>}
        <span class="push">
          <Status is={health} />
        </span>
      </div>
      <code>{url}</code>
      <small>
        {counted(runningTasks, 'task')} running · started <Time at={startedAt} /> · version {version}
      </small>
    </li>
  );
}

function MemberCard({ member: { id, kind, skills, methods, health, overall } }: { member: Member }) {
  const tint = useTint();

  return (
    <li class={health.status === 'down' ? 'cut-off' : undefined}>
      <div class="card tinted" style={tint(id)}>
        <div class="row">
          <h2>
            <AgentName id={id} />
          </h2>
          <small>{KINDS[kind]}</small>
          <span class="push">
            <Status is={health.status} />
          </span>
        </div>
        {health.detail && <p class="bad">{health.detail}</p>}
        <dl class="facts">
          <dt>Skills</dt>
          <dd class="row">
            {skills.map((skill) => (
              <span key={skill} class="chip">
                {skill}
              </span>
            ))}
            {skills.length === 0 && 'none declared'}
          </dd>
          <dt>Can</dt>
          <dd>{methods.filter((method) => method !== 'listTools').join(', ')}</dd>
          <dt>Score</dt>
          <dd>
            <Bar share={overall.score} /> {figure(overall.score)}{' '}
            <small>after {counted(overall.attempts, 'attempt')}</small>
          </dd>
          <dt>Checked</dt>
          <dd>{health.at === undefined ? 'at its first turn' : <Time at={health.at} />}</dd>
        </dl>
      </div>
    </li>
  );
}
