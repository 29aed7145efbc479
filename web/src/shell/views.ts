import type { ComponentType } from 'preact';
import { Agents } from '../agents/agents.js';
import { Tasks } from '../council/tasks.js';
import type { IconName } from '../parts/icon.js';
import { Pulse } from '../pulse/pulse.js';
import { Trails } from '../trails/trails.js';
import { BoardOrItem } from '../work/board.js';
import { Overview } from '../work/overview.js';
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
  { path: 'overview', name: 'Overview', icon: 'inbox', Content: Overview },
  { path: 'board', name: 'Board', icon: 'board', heading: 'What is built', Content: BoardOrItem },
  { path: 'pulse', name: 'Pulse', icon: 'pulse', Content: Pulse },
  { path: 'tasks', name: 'Deliberations', icon: 'council', heading: 'Who does it', Content: Tasks },
  { path: 'agents', name: 'Agents', icon: 'reputation', Content: Agents },
  { path: 'trails', name: 'Trails', icon: 'trails', heading: 'How it is done', Content: Trails },
];
