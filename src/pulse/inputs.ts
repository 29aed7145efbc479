import { z } from 'zod';
import { singleLine } from './markdown/inline.js';
import { MEETINGS } from './rhythm/agenda.js';
import { PHASES } from './settings.js';

/** Text that is kept is one line, so that it fits a cell, a heading or a list item. */
const upTo = (length: number) => z.string().max(length).overwrite(singleLine);
const text = upTo(2000).min(1);
const name = upTo(200).min(1);
const names = z.array(upTo(500).min(1)).max(200);

const seen = z
  .enum(['open', 'rejected', 'deferred'])
  .optional()
  .describe('The status that you saw. If it has changed, nothing is decided.');

const planning = {
  priority: name.optional(),
  outcome: text.optional(),
  epic: name.optional(),
  dependsOn: names.optional(),
  files: names.optional(),
};

/** What callers of `Pulse` may pass, checked once. */
export const inputs = {
  text,
  name,
  value: upTo(2000),
  phase: z.enum(PHASES),
  meeting: z.enum(MEETINGS),
  budget: z.int().min(50),
  days: z.number().positive().max(3650),
  claim: z.strictObject({ files: names.optional(), hours: z.number().positive().max(8760).optional() }),
  newItem: z.strictObject({
    type: z.enum(['epic', 'feature', 'adr', 'bug', 'task']),
    title: text,
    description: z.string().max(200_000).optional(),
    criteria: z.array(text).max(200).optional(),
    source: text.optional(),
    note: text.optional(),
    ...planning,
  }),
  acceptance: z.strictObject({
    seen,
    reason: text.optional(),
    type: z.enum(['epic', 'feature', 'bug', 'task']).optional(),
    title: text.optional(),
    ...planning,
  }),
  rejection: z.strictObject({ seen, reason: text }),
  reopening: z.strictObject({ seen, reason: text.optional() }),
  deferral: z.strictObject({
    seen,
    reason: text,
    until: z.iso.date('Give a date such as 2027-03-01').optional(),
  }),
  remarks: z.object({ note: text.optional(), skip: text.optional() }),
  status: z
    .strictObject({
      done: upTo(2000).default(''),
      next: upTo(2000).default(''),
      blocked: upTo(2000).default(''),
    })
    .refine(({ done, next, blocked }) => done || next || blocked, 'Say what is done, next or blocked'),
};
