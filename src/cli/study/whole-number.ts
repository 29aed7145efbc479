import { InvalidArgumentError } from 'commander';
import { numberIn } from '../command.js';

export function wholeNumberIn(least: number, most?: number): (text: string) => number {
  return (text) => {
    const value = numberIn(least, most)(text);
    if (Number.isSafeInteger(value)) return value;
    throw new InvalidArgumentError('Give a whole number.');
  };
}
