import { operations } from '../../app/work/operations.js';
import { paragraphs } from '../../base/phrases.js';
import type { MergeResult } from '../../work/merge.js';
import { type Define, examples, jsonOption } from '../command.js';
import { answerNo, inert, report } from '../output.js';
import { inSession } from './session.js';
import { indented } from './wording.js';

export const define: Define = (command) => {
  examples(command, 'formicary merge TASK-001 TASK-002')
    .argument('<id...>', 'the items, in the order to merge them')
    .addOption(jsonOption())
    .action((ids: string[], options: { json?: boolean }) =>
      inSession(options, async ({ work, caller }) => {
        const merged = await operations.merge.run(work, { items: ids.map((id) => ({ id })) }, caller);

        report(options, merged, ({ results }) => paragraphs(...results.map(resultText)));
        if (merged.results.some(({ landed }) => !landed)) answerNo();
      }),
    );
};

function resultText({ id, landed, commit, note }: MergeResult): string {
  const ending = landed ? `${id} is merged, as ${commit?.slice(0, 12)}.` : `${id} is not merged.`;
  return inert(note ? `${ending}\n${indented(note)}` : ending);
}
