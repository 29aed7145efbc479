import { useEffect, useErrorBoundary, useRef, useState } from 'preact/hooks';
import { NewTask } from '../council/new-task.js';
import { confirmations } from '../data/channel.js';
import { useSession } from '../data/session.js';
import { useConnection } from '../data/use-connection.js';
import { useLoad } from '../data/use-load.js';
import { Roster } from '../parts/agent.js';
import { Dialogs, useDialog } from '../parts/dialog.js';
import { Page } from '../parts/layout.js';
import { Failure, Notice } from '../parts/states.js';
import { NewItem } from '../work/new-item.js';
import { CurrentWork, useWorkReading } from '../work/work-state.js';
import { type Address, hrefOf, useAddress } from './address.js';
import { Rail } from './rail.js';
import { ShortcutList, useShortcuts } from './shortcuts.js';
import { switchTheme } from './theme.js';
import { VIEWS, type View } from './views.js';

const CONFIRMATION_MS = 5000;

export function Shell() {
  const { api } = useSession();
  const roster = useLoad(() => api.agents(), []).data?.agents.filter(({ kind }) => kind !== 'former') ?? [];
  const work = useWorkReading();

  return (
    <Roster.Provider value={roster}>
      <CurrentWork.Provider value={work}>
        <Dialogs>
          <Frame />
        </Dialogs>
      </CurrentWork.Provider>
    </Roster.Provider>
  );
}

function Frame() {
  const { maySubmit, mayOperate } = useSession();
  const show = useDialog();
  const address = useAddress();
  const connection = useConnection();
  const main = useRef<HTMLElement>(null);

  const view = VIEWS.find(({ path }) => path === address.view);
  const focusMain = () => main.current?.focus({ preventScroll: true });
  const showKeys = () => show(<ShortcutList />);

  useShortcuts({
    ...Object.fromEntries(VIEWS.map(({ path }, index) => [index + 1, () => location.assign(hrefOf(path))])),
    n: () => maySubmit && show(<NewTask />),
    i: () => mayOperate && show(<NewItem />),
    t: switchTheme,
    '?': showKeys,
  });

  // As after following a link to another page: the title changes, and reading starts from the top.
  const shownView = useRef(address.view);
  useEffect(() => {
    document.title = [address.query.id, view?.name ?? 'Not found', 'Formicary'].filter(Boolean).join(' · ');
    // The link that opened an item has gone with its list, and the focus with it.
    const hasLostFocus = Boolean(address.query.id) && document.activeElement === document.body;
    if (shownView.current !== address.view || hasLostFocus) focusMain();
    shownView.current = address.view;
    scrollTo(0, 0);
  }, [address.view, address.query.id]);

  return (
    <div class="shell">
      <button type="button" class="skip" onClick={focusMain}>
        Skip to the content
      </button>
      <Rail current={address.view} connection={connection} onHelp={showKeys} />
      <main ref={main} tabIndex={-1}>
        {connection === 'reconnecting' && (
          <div class="offline">
            <Notice tone="warn">
              The server cannot be reached, so this may be out of date. The page catches up by itself.
            </Notice>
          </div>
        )}
        <Content key={address.view} view={view} address={address} />
        <Confirmation />
      </main>
    </div>
  );
}

/** A view that breaks leaves the others within reach. */
function Content({ view, address }: { view: View | undefined; address: Address }) {
  const [error, retry] = useErrorBoundary();
  if (view && !error) return <view.Content {...address} />;

  return (
    <Page title={view ? 'This view could not be drawn' : 'There is no such view'}>
      <Failure error={error} retry={retry} />
      <a href={hrefOf('overview')}>Go to the overview</a>
    </Page>
  );
}

function Confirmation() {
  const [latest, setLatest] = useState<{ text: string }>();

  useEffect(() => confirmations.listen((text) => setLatest({ text })), []);
  useEffect(() => {
    const timer = setTimeout(() => setLatest(undefined), CONFIRMATION_MS);
    return () => clearTimeout(timer);
  }, [latest]);

  return <div aria-live="polite">{latest && <p class="confirmation">{latest.text}</p>}</div>;
}
