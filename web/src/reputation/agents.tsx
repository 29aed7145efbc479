import { Page, Tabs } from '../parts/layout.js';
import { type Address, hrefOf } from '../shell/address.js';
import { Topology } from '../topology/topology.js';
import { Report } from '../work/report.js';
import { Reputation } from './reputation.js';

const TABS = { '': 'Report', reputation: 'Reputation', topology: 'Topology' };

export function Agents({ tab }: Address) {
  return (
    <Page
      title="Agents"
      lead="What each has delivered, how far its bids can be trusted, and whether it can be reached."
    >
      <Tabs
        label="Views of the agents"
        tabs={Object.entries(TABS).map(([key, name]) => ({
          name,
          href: hrefOf('agents', key),
          isCurrent: key === tab,
        }))}
      />
      {tab === 'reputation' ? <Reputation /> : tab === 'topology' ? <Topology /> : <Report />}
    </Page>
  );
}
