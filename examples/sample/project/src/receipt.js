import { dollars } from './dollars.js';

export function receipt(items) {
  return items.map(({ name, cents }) => `${name} ${dollars(cents)}`);
}
