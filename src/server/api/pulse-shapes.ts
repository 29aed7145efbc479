import { z } from 'zod';
import type { TeamDigest } from '../../app/digest.js';
import { STATUSES } from '../../pulse/artifacts/statuses.js';
import type { AssessedIdea } from '../../pulse/filter/assess.js';
import type { DecidedIdea, PostedIdea } from '../../pulse/filter/decide.js';
import type { Idea } from '../../pulse/filter/ideas.js';
import type { GateResult } from '../../pulse/gates/gate.js';
import type { OutcomeProgress } from '../../pulse/rhythm/agenda.js';
import type { Hat } from '../../pulse/rhythm/hats.js';
import { PHASES } from '../../pulse/settings.js';
import type { ClaimResult, DoneResult, ReleaseResult, RenewResult } from '../../pulse/work/claims.js';
import type { Item } from '../../pulse/work/item.js';
import type { Claim } from '../../pulse/work/leases.js';
import type { Recorded } from '../../pulse/work/record.js';
import { shape, texts } from './route.js';

const text = z.string();
const id = z.string();
const status = z.enum([...STATUSES, 'unknown']);
const verdict = z.enum(['accepted', 'rejected', 'deferred', 'reopened']);
const place = { file: text, line: z.int() };
const confirmed = z.boolean().describe('False while only this clone knows of it.');

export const claim = shape<Claim>(
  'Claim',
  z.object({ id, by: text, files: texts, since: text.optional(), expiresAt: text.optional(), confirmed }),
);

const itemFields = z.object({
  id,
  type: text,
  title: text,
  status,
  ...place,
  priority: text.optional(),
  outcome: text.optional(),
  epic: text.optional(),
  dependsOn: texts,
  waitingFor: texts,
  files: texts,
  spec: text.optional(),
  claim: claim.optional(),
  halt: z.object({ state: z.enum(['asking', 'stuck', 'paused']), text, by: text, since: text }).optional(),
  inReviewSince: text.optional(),
  branch: text.optional(),
  pullRequest: text.optional(),
  source: text.optional(),
  unsynced: z.boolean(),
});

export const item = shape<Item>('Item', itemFields);
export const fault = z.object({ ...place, message: text });

const statement = z.object({ text, ...place });
const outcome = statement.extend({ id: id.optional(), isCurrent: z.boolean() });

export const progress = shape<OutcomeProgress>('Outcome', outcome.extend({ items: texts, done: z.int() }));
export const hat = shape<Hat>('Hat', z.object({ hat: text, wearer: text, until: text, next: text }));

const ideaFields = z.object({
  id,
  text,
  status: z.enum(['open', ...verdict.exclude(['reopened']).options]),
  by: text.optional(),
  date: text.optional(),
  decision: z
    .object({ by: text, date: text, reason: text, item: text.optional(), until: text.optional() })
    .optional(),
  ...place,
  fault: text.optional(),
  unsynced: z.boolean(),
});

const neighbour = statement
  .extend({ id, status: text, reason: text.optional(), unsynced: z.boolean(), likeness: z.number() })
  .meta({ title: 'Neighbour' });

const assessment = {
  repeats: z.array(neighbour),
  exclusions: z.array(statement),
  near: z.array(neighbour),
  goals: z.array(statement),
  outcomes: z.array(outcome),
};

export const idea = shape<Idea>('Idea', ideaFields);
export const assessedIdea = shape<AssessedIdea>('AssessedIdea', ideaFields.extend(assessment));

export const postedIdea = shape<Recorded<PostedIdea>>(
  'PostedIdea',
  z.object({ id, text, flagged: z.boolean(), ...assessment, confirmed }),
);

export const ideaDecision = shape<Recorded<DecidedIdea>>(
  'IdeaDecision',
  z.object({ id, verdict, item: text.optional(), confirmed }),
);

function answer<const Kind extends string, Fields extends z.ZodRawShape>(kind: Kind, fields: Fields) {
  return z.object({ kind: z.literal(kind), id, confirmed, ...fields });
}

const held = answer('held', { by: text, expiresAt: text.optional() });
const closed = answer('closed', { status });
const unclaimed = answer('unclaimed', {});
const overlaps = z.array(z.object({ id, by: text, files: texts }));

export const claimResult = shape<Recorded<ClaimResult>>(
  'ClaimResult',
  z.union([
    answer('won', {
      by: text,
      expiresAt: text,
      overlaps,
      waitingFor: texts,
      expired: z.object({ by: text, at: text }).optional(),
    }),
    held,
    closed,
  ]),
);

export const renewResult = shape<Recorded<RenewResult>>(
  'RenewResult',
  z.union([answer('renewed', { expiresAt: text }), held, unclaimed]),
);

export const releaseResult = shape<Recorded<ReleaseResult>>(
  'ReleaseResult',
  z.union([answer('released', {}), held, unclaimed]),
);

export const doneResult = shape<Recorded<DoneResult>>(
  'DoneResult',
  z.union([answer('in review', { title: text, trailer: text }), answer('done', {}), held, closed]),
);

const gateFields = z.object({
  phase: z.enum(PHASES),
  item: text.optional(),
  commit: text
    .optional()
    .describe('The commit that was judged. Missing where the checkout had other changes.'),
  branch: text.optional().describe('The branch of an item in review, if that was judged.'),
  ok: z.boolean(),
  conditions: z.array(
    z.object({
      name: text,
      problems: z.array(fault.partial({ file: true, line: true }).extend({ output: text.optional() })),
    }),
  ),
  signedBy: texts,
});

export const gate = shape<GateResult>('Gate', gateFields);
export const signedGate = shape<Recorded<GateResult>>('SignedGate', gateFields.extend({ confirmed }));

export const digest = shape<TeamDigest>(
  'Digest',
  z.object({
    since: text,
    statuses: z.array(z.object({ by: text, date: text, done: text, next: text, blocked: text })),
    silent: texts,
    finished: z.array(item),
    inProgress: z.array(item),
    inReview: z.array(itemFields.extend({ overdue: z.boolean() })),
    blocked: z.array(item),
    commits: z.array(z.object({ sha: text, author: text, subject: text })),
    ideas: z.array(z.object({ id, text })),
    decisions: z.array(z.object({ id, text, verdict, by: text, reason: text })),
    signatures: z.array(z.object({ phase: z.enum(PHASES), item: id.optional(), by: text })),
    work: z
      .array(z.object({ id, title: text, state: text, agents: texts, spentUsd: z.number().optional() }))
      .describe('What agents did for `work` in this clone.'),
  }),
);
