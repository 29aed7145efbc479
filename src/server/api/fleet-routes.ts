import { z } from 'zod';
import { nameSchema } from '../../council/task.js';
import { ROLES } from '../../stores/tokens/store.js';
import * as shapes from './fleet-shapes.js';
import { nothing, type Route, texts, time } from './route.js';

const ofAgent = z.strictObject({ agent: nameSchema });
const ofRecord = ofAgent.extend({ capability: nameSchema.optional().describe('All of them, if left out.') });

export const fleetRoutes = {
  me: {
    method: 'GET',
    path: '/me',
    role: 'viewer',
    summary: "Read the token's name and role",
    input: nothing,
    output: z.object({ name: z.string(), role: z.enum(ROLES), project: z.string(), version: z.string() }),
  },
  agents: {
    method: 'GET',
    path: '/agents',
    role: 'viewer',
    summary: 'List the agents with their health and reputation',
    input: nothing,
    output: z.object({
      agents: z.array(shapes.member),
      rulesToReview: texts.describe('Capabilities on which dissenters were right three times or more.'),
    }),
  },
  reputation: {
    method: 'GET',
    path: '/agents/{agent}/reputation',
    role: 'viewer',
    summary: "Read an agent's reputation",
    input: ofRecord,
    output: shapes.reputation,
  },
  trend: {
    method: 'GET',
    path: '/agents/{agent}/trend',
    role: 'viewer',
    summary: "Read an agent's score over time",
    input: ofRecord.extend({
      points: z.int().min(2).max(5000).default(200).describe('A longer record is thinned evenly to this.'),
    }),
    output: z.object({ trend: z.array(z.object({ at: time, score: z.number() })) }),
  },
  card: {
    method: 'GET',
    path: '/agents/{agent}/card',
    role: 'viewer',
    summary: "Read an agent's A2A card, with its reputation added",
    details: 'The reputation is in the `params` of the extension `urn:formicary:a2a:reputation:v1`.',
    input: ofAgent,
    output: z.looseObject({ name: z.string() }).describe('An agent card of A2A 1.0.'),
  },
  nodes: {
    method: 'GET',
    path: '/nodes',
    role: 'viewer',
    summary: 'List the servers',
    input: nothing,
    output: z.object({ nodes: z.array(shapes.node) }),
  },
} as const satisfies Record<string, Route>;
