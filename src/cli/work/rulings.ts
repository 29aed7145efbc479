import { operations } from '../../app/work/operations.js';
import { validate } from '../../base/validate.js';
import type { RulingOptions } from '../council/ruling.js';
import { answerNo, inert, report } from '../output.js';
import { carryOut } from './carry-out.js';
import { inSession, type Limits } from './session.js';
import { itemText } from './wording.js';

export type ItemRuling =
  | { name: 'approveItem' | 'rejectItem' | 'cancelItem' }
  | { name: 'reassignItem'; agent: string }
  | { name: 'rateItem'; quality: number };

/** Gives the ruling, and carries out what follows from it in this one command. */
export function ruleOnItem(
  id: string,
  { name, ...fields }: ItemRuling,
  options: RulingOptions & Limits,
): Promise<void> {
  return inSession(options, async (session) => {
    const { input, run } = operations[name] as typeof operations.approveItem;
    const item = await run(
      session.work,
      validate(input, { id, note: options.note, ...fields }, 'the ruling'),
      session.caller,
    );

    if (name === 'approveItem' || name === 'reassignItem') {
      return carryOut(session, { json: options.json, maxUsd: options.maxUsd, only: item.id, maxItems: 1 });
    }
    if ('quality' in fields) {
      return report(options, item, () =>
        inert(`The ledger now holds a quality of ${fields.quality} for ${item.id}.`),
      );
    }

    report(options, item, itemText);
    if (item.state !== 'dropped') answerNo();
  });
}
