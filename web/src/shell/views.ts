import type { ComponentType } from 'preact';
import { Inbox } from '../council/inbox.js';
import { Tasks } from '../council/tasks.js';
import type { IconName } from '../parts/icon.js';
import { Pulse } from '../pulse/pulse.js';
import { Reputation } from '../reputation/reputation.js';
import { Topology } from '../topology/topology.js';
import { Trails } from '../trails/trails.js';
import type { Address } from './address.js';

export interface View {
  path: string;
  name: string;
  icon: IconName;
  /** The question that this view and those after it answer. */
  heading?: string;
  Content: ComponentType<Address>;
}

/** A view's place here is also its key on the keyboard, from 1. */
export const VIEWS: View[] = [
  { path: 'tasks', name: 'Deliberations', icon: 'council', heading: 'Who does it', Content: Tasks },
  { path: 'inbox', name: 'Inbox', icon: 'inbox', Content: Inbox },
  { path: 'reputation', name: 'Reputation', icon: 'reputation', Content: Reputation },
  { path: 'topology', name: 'Topology', icon: 'topology', Content: Topology },
  { path: 'trails', name: 'Trails', icon: 'trails', heading: 'How it is done', Content: Trails },
  { path: 'pulse', name: 'Pulse', icon: 'pulse', heading: 'What is built', Content: Pulse },
];
