import { z } from 'zod';
import { inputs } from '../../pulse/inputs.js';
import * as shapes from './pulse-shapes.js';
import { nothing, type Route, texts, time } from './route.js';

const named = { id: inputs.name };
const atGate = z.strictObject({
  phase: inputs.phase,
  item: inputs.name.optional().describe('Left out, the gate is about the whole project.'),
});

export const pulseRoutes = {
  board: {
    method: 'GET',
    path: '/pulse/board',
    role: 'viewer',
    summary: 'Read the backlog, and who holds what',
    details:
      'It fetches from the remote at most every 15 seconds. In a project without a backlog, every route under `/pulse` answers 409 `no_backlog`.',
    input: nothing,
    output: z.object({
      items: z.array(shapes.item),
      ready: texts.describe('The ids that can be claimed now, most urgent first.'),
      unaccepted: texts.describe('The rows that no person has let in. `acceptIdea` takes their ids.'),
      claims: z.array(shapes.claim),
      outcomes: z.array(shapes.progress),
      hats: z.array(shapes.hat),
      faults: z.array(shapes.fault).describe('The files that cannot be read as their authors meant.'),
      warnings: texts.describe('Why what is shown may not be so, such as a refused log-in at the remote.'),
      behindSince: time.optional().describe('Since when the remote has not been reached.'),
    }),
  },
  claim: {
    method: 'POST',
    path: '/pulse/items/{id}/claim',
    role: 'agent',
    summary: 'Claim a backlog item',
    details: 'A lost claim is an answer, with status 200.',
    input: inputs.claim.extend(named),
    output: shapes.claimResult,
  },
  renew: {
    method: 'POST',
    path: '/pulse/items/{id}/renew',
    role: 'agent',
    summary: 'Renew your claim',
    input: z.strictObject(named),
    output: shapes.renewResult,
  },
  release: {
    method: 'POST',
    path: '/pulse/items/{id}/release',
    role: 'agent',
    summary: 'Give up a claim',
    input: z.strictObject({
      ...named,
      force: z.boolean().default(false).describe("Releases someone else's claim. For operators."),
    }),
    output: shapes.releaseResult,
  },
  done: {
    method: 'POST',
    path: '/pulse/items/{id}/done',
    role: 'agent',
    summary: 'Put an item in review',
    input: z.strictObject(named),
    output: shapes.doneResult,
  },
  ideas: {
    method: 'GET',
    path: '/pulse/ideas',
    role: 'viewer',
    summary: 'List the ideas, with the open ones beside what bears on them',
    input: nothing,
    output: z.object({ ideas: z.array(shapes.idea), triage: z.array(shapes.assessedIdea) }),
  },
  postIdea: {
    method: 'POST',
    path: '/pulse/ideas',
    role: 'agent',
    summary: 'Post an idea',
    input: z.strictObject({ text: inputs.text }),
    output: shapes.postedIdea,
  },
  acceptIdea: {
    method: 'POST',
    path: '/pulse/ideas/{id}/accept',
    role: 'operator',
    summary: 'Make an idea a backlog item',
    input: inputs.acceptance.extend(named),
    output: shapes.ideaDecision,
  },
  rejectIdea: {
    method: 'POST',
    path: '/pulse/ideas/{id}/reject',
    role: 'operator',
    summary: 'Reject an idea',
    input: inputs.rejection.extend(named),
    output: shapes.ideaDecision,
  },
  deferIdea: {
    method: 'POST',
    path: '/pulse/ideas/{id}/defer',
    role: 'operator',
    summary: 'Put an idea off',
    input: inputs.deferral.extend(named),
    output: shapes.ideaDecision,
  },
  reopenIdea: {
    method: 'POST',
    path: '/pulse/ideas/{id}/reopen',
    role: 'operator',
    summary: 'Open a rejected or deferred idea again',
    input: inputs.reopening.extend(named),
    output: shapes.ideaDecision,
  },
  gates: {
    method: 'GET',
    path: '/pulse/gates',
    role: 'viewer',
    summary: "Read the gates that run none of the team's commands",
    input: atGate.omit({ phase: true }),
    output: z.object({
      gates: z.array(shapes.gate),
      notRun: z.array(inputs.phase).describe('The gates that would run a command. An operator can run them.'),
      signed: z.array(inputs.phase).describe('The gates that need a signature.'),
      runs: z
        .array(
          z.object({
            phase: inputs.phase,
            by: z.string(),
            startedAt: time,
            result: shapes.gate.optional().describe('Missing while it runs.'),
          }),
        )
        .describe('The latest run of each gate that an operator started on this server.'),
    }),
  },
  runGate: {
    method: 'POST',
    path: '/pulse/gates/{phase}/run',
    role: 'operator',
    summary: 'Run a gate, with the commands that the settings give it',
    details:
      'A gate that does not hold is an answer, with status 200. The run goes on if its caller hangs up.',
    input: atGate,
    output: shapes.gate,
  },
  signGate: {
    method: 'POST',
    path: '/pulse/gates/{phase}/sign',
    role: 'operator',
    summary: 'Sign a gate whose other conditions hold',
    input: atGate,
    output: shapes.signedGate,
  },
  digest: {
    method: 'GET',
    path: '/pulse/digest',
    role: 'viewer',
    summary: 'Read what happened lately',
    input: z.strictObject({ days: inputs.days.default(1) }),
    output: shapes.digest,
  },
} as const satisfies Record<string, Route>;
