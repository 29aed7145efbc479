import { basename } from 'node:path';
import { isInterpreter } from './names.js';
import { type JudgedCommand, optionsOf } from './outcomes.js';

/** Looking for a program, or installing it, does not do its job. */
const PREPARES = /^(--version|--help|version|help|which|install|show|list)$/;
/** A lesson holds for any task, so it never suggests what a task would have to ask for. */
const NEEDS_ASKING =
  /\b(add|commit|push|merge|rebase|reset|clean|deploy|publish|release|delete|remove|rm|drop|kill)\b/;
/** Words that two commands share without doing one job. */
const COMMON = /^(run|exec|bin|scripts?|sh|py|js|-.*|\d*)$/;

/**
 * How to name `next`, whose name has the words `shape`, if it did the job that `failed` could not. It did if it
 * took one of the same arguments, or has a word of the failed command's name, as in `uv run pytest`.
 */
export function fixFor(failed: JudgedCommand, next: JudgedCommand, shape: string[]): string | undefined {
  const onlyLooks = next.isGeneric && !failed.isGeneric && !isInterpreter(next.name);
  const prepares = next.words.some((word) => PREPARES.test(word) && !failed.words.includes(word));
  if (onlyLooks || prepares) return undefined;

  const isRetry = failed.name === next.name && failed.fault?.cause === 'no-option';
  const fix = isRetry ? withOtherOption(failed, next, shape) : inPlaceOf(failed, next, shape);
  return fix && !NEEDS_ASKING.test(fix) ? fix : undefined;
}

function withOtherOption(failed: JudgedCommand, next: JudgedCommand, shape: string[]): string | undefined {
  const tried = optionsOf(failed);
  const [option, ...more] = optionsOf(next).filter((each) => !tried.includes(each));
  return option && more.length === 0 ? [...shape, option].join(' ') : undefined;
}

function inPlaceOf(failed: JudgedCommand, next: JudgedCommand, shape: string[]): string | undefined {
  const shared = next.words.slice(1).filter((word) => !COMMON.test(word) && failed.words.includes(word, 1));
  const isAkin = partsOf(failed).some((part) => partsOf(next).includes(part));
  if (shared.length === 0 && !isAkin) return undefined;

  // A missing program is replaced by a program: `pnpm` for `yarn`, whatever script they ran.
  const [program, ...rest] = shape;
  const isRestAlike = rest.every((word, index) => word === failed.words[index + 1]);
  if (isRestAlike && failed.fault?.cause === 'no-program') return program;

  // A file that both were given is this task's, as in `python tests/test_login.py`.
  const isGivenFile = (word: string) => word.includes('.') && shared.includes(word);
  return [program, ...rest.filter((word) => !isGivenFile(word))].join(' ');
}

/** What a command's name says of its job: `lint` in `golangci-lint`, and `test` in `npm run tests`. */
function partsOf({ name, fault }: JudgedCommand): string[] {
  const [program = '', ...rest] = name.split(' ');
  const isProgramAtFault = !fault || fault.cause === 'no-program' || fault.cause === 'not-executable';

  return [...(isProgramAtFault ? [basename(program)] : []), ...rest.filter((word) => !word.includes('.'))]
    .flatMap((word) => word.split(/[:._-]/))
    .filter((part) => !COMMON.test(part))
    .map((part) => part.replace(/s$|\d+$/, ''));
}
