import { stemOf, wordsOf } from '../../base/similarity.js';

/**
 * What a message says about the task before it.
 * - `correction`: the answer was wrong, or the task is put again. The task goes on, and counts as iterated.
 * - `continuation`: consent, or something that the agent needed. The task goes on at no cost.
 * - `thanks`: the task is accepted, and no other starts.
 * - `new-topic`: the task is accepted, and another starts.
 */
export type FollowUp = 'correction' | 'continuation' | 'thanks' | 'new-topic';

const anyOf = (...patterns: string[]) => new RegExp(patterns.join('|'));

/** Set phrases that hold a negative word and object to nothing. */
const HARMLESS =
  /\bno(?:pe)?,? (?:problem|worries|thanks?|thank you|that(?:'s| is| will be|'ll be) (?:all|it|everything))\b/g;

const OBJECTS = anyOf(
  "^(?:(?:hm+|um+|uh+|oh|ok(?:ay)?|well|sorry|thanks|thank you)\\W+)*(?:no|nope|nah|not|wrong|incorrect|wait|stop|but|actually|ugh|don't|do not|undo|revert|redo|retry|again|still|why)\\b",
  "\\b(?:that|this|it|they|these|those|answer|result|output)(?:'s|'re| is| are| was| were| looks?| seems?)? (?:\\w+ )?(?:not|wrong|incorrect|broken|worse|off|bad|incomplete|useless)\\b",
  "\\b(?:that|this|it|they|you) (?:still |just )?(?:(?:is|are|was|does|did|has|have|wo|should)n't|broke|failed|fails|crashe[sd]|forgot|missed|misunderstood|ignored|skipped)\\b",
  "\\b(?:doesn't|didn't|does not|did not|not|isn't) (?:work|working|help|right|correct|quite|what i)\\b",
  "\\bstill (?:\\w+ )?(?:not|no|fail|broken|wrong|red|get|see|crash|error|the same|there|happen|\\w+n't)",
  '\\b(?:try again|once more|start over|same (?:error|problem|issue|result)|i (?:said|meant|asked|told you)|the wrong|(?:undo|revert|redo) (?:that|it|this)|roll (?:that|it) back|(?:a|some) (?:mistake|misunderstanding|mix-up)|nothing (?:changed|happened))\\b',
  '\\b(?:(?:is|are|keeps?) (?:now |still )?(?:failing|broken|crashing) (?:now|again)|now (?:it|they|the \\w+) (?:fails?|crash|breaks?))',
  '^(?:nein|non|não|falsch|faux|нет)(?![a-zа-я])|stimmt nicht|funktioniert nicht|ne (?:marche|fonctionne) pas|no funciona|está mal|não funciona|не работает|неправильно|не так',
  '不对|不是|错了|不行|还是不|重新|重试|違う|違います|間違|動かない|아니|틀렸',
);

const CONSENTS = anyOf(
  '^(?:yes|yeah|yep|yup|y|sure|ok(?:ay)?|alright|all right|right|correct|go (?:on|ahead)|continue|proceed|carry on|keep going|do it|please do|sounds good|confirm(?:ed)?|ja|oui|si|sim)\\b',
  '^(?:sí|да|好|是的|继续|可以|はい|続けて|네)',
);

const THANKS = anyOf(
  "\\b(?:thanks?|thx|cheers|perfect|great|awesome|excellent|nice|lgtm|looks good|(?:that|it) work(?:s|ed)|that(?:'s| is) all|bye|danke|merci|gracias)\\b",
  '谢谢|ありがとう|спасибо|감사|👍',
);

/** Leans on what was just said, and so makes no sense as a task of its own. */
const REFERS_BACK = anyOf(
  "^(?:my|it|it's|its|that|that's|this is|they|those|here(?:'s| is| are)|the (?:first|second|third|last|other|reason)|option|both|either|just|only)\\b",
  "\\b(?:i understand|i see|in that case|instead|go (?:ahead|with)|proceed|i(?:'d| would)? prefer|i(?:'ll| will) (?:take|use|go)|let's (?:use|go)|(?:that|this|the \\w+) (?:one|option)|i (?:don't|do not) (?:have|know|remember))\\b",
);

const ASKS = /\?|\b(?:now|next|also|please|can|could|would like|need|want|let's)\b/;
const MOVES_ON = /\b(?:now|next|another|unrelated|new task|separately|moving on)\b/;

const PLEASANTRIES = new Set(
  wordsOf(`thanks thank you thx cheers perfect great awesome excellent nice lgtm looks good that it is s all works worked
    bye ok okay alright yes no so very much a lot for your the help assistance i appreciate have day again now well done job
    work this and 谢 ありがとう спасибо danke merci gracias 감사`).map(stemOf),
);

export interface Clues {
  /** Whether the message is near the open task. */
  isNear: boolean;
  /** Whether the agent has answered since the last message. */
  isAnswered: boolean;
}

/** Wording is read before nearness, because "no, that's wrong" is near to no task. */
export function classifyFollowUp(message: string, { isNear, isAnswered }: Clues): FollowUp {
  const text = message
    .trim()
    .toLowerCase()
    .replaceAll('’', "'")
    .replace(/\b(is|does|did|do|was)nt\b/g, "$1n't")
    .replace(/\bthats\b/g, "that's");
  const words = wordsOf(text);
  const substance = words.filter((word) => !PLEASANTRIES.has(stemOf(word))).length;

  if (OBJECTS.test(text.replace(HARMLESS, 'thanks'))) return 'correction';
  if (
    THANKS.test(text) &&
    (substance <= 1 || (substance <= 6 && !ASKS.test(text) && /^\W*(?:thank|no|alright)/.test(text)))
  ) {
    return isAnswered ? 'thanks' : 'continuation';
  }

  const movesOn = MOVES_ON.test(text) && substance > 1;
  if (!movesOn && (CONSENTS.test(text) || REFERS_BACK.test(text) || words.length <= 1)) return 'continuation';
  if (isNear) return isAnswered ? 'correction' : 'continuation';
  return 'new-topic';
}
