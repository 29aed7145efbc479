import { operations } from '../../app/work/operations.js';
import type { ItemReview } from '../../app/work/shapes.js';
import { paragraphs } from '../../base/phrases.js';
import { runLine } from '../../work/briefs.js';
import { type Define, examples, jsonOption } from '../command.js';
import { inert, paint, report } from '../output.js';
import { inSession } from './session.js';
import { headingOf, indented, moneyOf, nextSteps } from './wording.js';

export const define: Define = (command) => {
  examples(command, 'formicary review TASK-001')
    .argument('<id>', 'the item')
    .addOption(jsonOption())
    .action((mention: string, options: { json?: boolean }) =>
      inSession(options, async ({ work, caller }) => {
        const { id } = await work.items.require(mention);
        report(options, await operations.workItem.run(work, { id, refresh: true }, caller), reviewText);
      }),
    );
};

/** The diff comes early, so that what to decide by is on the screen when the output ends. */
function reviewText(review: ItemReview): string {
  const { account, agent, diff, checks, objections, findings, reviews, costs, history, question, why } =
    review;
  const section = (title: string, lines: readonly (string | undefined | false)[]) => {
    const text = lines.filter(Boolean).join('\n');
    return text && `${paint('bold', title)}\n${indented(inert(text))}`;
  };

  return paragraphs(
    headingOf(review),
    section(
      'Replies and questions',
      history.flatMap(({ type, text }) => (type === 'replied' || type === 'asked' ? [text] : [])),
    ),
    section(`Account of ${inert(agent ?? '')}`, [account]),
    colouredDiff(diff),
    section('Checked', [
      ...checks.map(runLine),
      diff.length > 0 && checks.length === 0 && 'No run of the tests is on record for it.',
      review.uncheckedCommits && 'Commits were added to the branch after that. A merge checks them.',
    ]),
    section(
      'Objections',
      objections.map(({ text }) => text),
    ),
    section(
      'Flags',
      findings.flatMap(({ text, hunks }) => [text, hunks]),
    ),
    section('Reviews', [
      ...reviews.map(
        ({ agent, approved, reason }) =>
          `${agent} ${approved ? 'approves' : 'objects'}${reason ? `: ${reason}` : '.'}`,
      ),
      diff.length > 0 && reviews.length === 0 && 'No agent has reviewed it.',
    ]),
    section('Cost', [
      ...costs.map(
        ({ agent, purpose, usd, isEstimate }) =>
          `${moneyOf({ spentUsd: usd, isEstimate })}  ${purpose} by ${agent}`,
      ),
      costs.length > 1 && `${moneyOf(review)}  in all`,
    ]),
    section(`It is ${review.state}`, [
      question ?? (objections.some(({ text }) => text === why) ? undefined : why),
    ]),
    section(
      'Next',
      nextSteps(review).filter((line) => !line.includes('formicary review')),
    ),
  );
}

function colouredDiff(diff: ItemReview['diff']): string {
  const styleOf = (line: string) => {
    if (/^(diff --git|--- (a\/|\/dev)|\+\+\+ (b\/|\/dev))/.test(line)) return 'bold';
    return ({ '+': 'green', '-': 'red', '@': 'cyan' } as const)[line.charAt(0)];
  };

  return inert(diff.map(({ patch }) => patch).join(''))
    .trimEnd()
    .split('\n')
    .map((line) => {
      const style = styleOf(line);
      return style ? paint(style, line) : line;
    })
    .join('\n');
}
