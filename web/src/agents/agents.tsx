import { Page, Tabs } from '../parts/layout.js';
import { type Address, hrefOf } from '../shell/address.js';
import { Report } from './report.js';
import { Reputation } from './reputation.js';
import { Topology } from './topology.js';

const TABS = { '': 'Report', reputation: 'Reputation', topology: 'Topology' };

export function Agents({ tab }: Address) {
  return (
    <Page
      title="Agents"
      lead="What each has delivered, how far its bids can be trusted, and whether it can be reached."
    >
      <Tabs label="Views of the agents" names={TABS} current={tab} hrefOf={(key) => hrefOf('agents', key)} />
      {tab === '' && <Report />}
      {tab === 'reputation' && <Reputation />}
      {tab === 'topology' && <Topology />}
    </Page>
  );
}
