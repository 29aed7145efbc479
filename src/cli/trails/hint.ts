import { describeStop } from '../../trails/control/describe-stop.js';
import { type Define, examples } from '../command.js';
import { answerNo, inert, note, report } from '../output.js';
import { explanationOf, type QuestionOptions, takingQuestion } from './question.js';

export const define: Define = (command) => {
  examples(command, 'formicary trails hint "fix the failing login test"');

  takingQuestion(command).action(async (words: string[], options: QuestionOptions) => {
    const explanation = await explanationOf(words, options);
    const { advice } = explanation;

    if (advice.hint || options.json) report(options, advice, ({ hint = '' }) => inert(hint));
    else note(inert(`No hint: ${describeStop(explanation)}`));
    if (!advice.hint) answerNo();
  });
};
