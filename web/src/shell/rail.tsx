import { Fragment } from 'preact';
import { useEscalations } from '../council/escalations.js';
import { useSession } from '../data/session.js';
import type { Connection } from '../data/use-connection.js';
import { Brand, Icon } from '../parts/icon.js';
import { needsPerson, useWork } from '../work/work-state.js';
import { hrefOf } from './address.js';
import { switchTheme } from './theme.js';
import { VIEWS } from './views.js';

const COUNTED = 99;
const CONNECTIONS = {
  connecting: ['quiet', 'Connecting'],
  live: ['good', 'Live'],
  reconnecting: ['bad', 'Offline'],
};

interface Props {
  current: string;
  connection: Connection;
  onHelp(): void;
}

export function Rail({ current, connection, onHelp }: Props) {
  const { me, signOut } = useSession();
  const [tone, word] = CONNECTIONS[connection];

  return (
    <header class="rail">
      <Brand />
      <nav class="views" aria-label="Views">
        {VIEWS.map(({ path, name, icon, heading }) => (
          <Fragment key={path}>
            {heading && <p>{heading}</p>}
            <a href={hrefOf(path)} aria-current={path === current ? 'page' : undefined}>
              <Icon name={icon} />
              {name}
              {path === 'overview' && <WaitingCount />}
            </a>
          </Fragment>
        ))}
      </nav>

      <div class="rail-foot">
        <small class="who">
          <b>{me.project}</b>
          <br />
          {me.name}, {me.role}
        </small>
        <p class="connection" role="status">
          <span class={`dot ${tone}`} />
          {word}
        </p>
        <button type="button" class="plain wide-only" title="Keyboard" onClick={onHelp}>
          <Icon name="keyboard" />
        </button>
        <button type="button" class="plain" title="Switch between light and dark" onClick={switchTheme}>
          <Icon name="theme" />
        </button>
        <button type="button" class="plain" title="Sign out" onClick={() => signOut()}>
          <Icon name="leave" />
        </button>
      </div>
    </header>
  );
}

function WaitingCount() {
  const count = useEscalations().tasks.length + (useWork().data?.items.filter(needsPerson).length ?? 0);
  if (count === 0) return null;

  return (
    <span class="count">
      {count > COUNTED ? `${COUNTED}+` : count}
      <span class="unseen"> waiting</span>
    </span>
  );
}
