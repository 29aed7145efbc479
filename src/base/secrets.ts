import { MARK, redactKeys } from './redaction.js';

export interface Secret {
  /** What to call it in a message, such as "DB_PASSWORD of .env". */
  name: string;
  value: string;
  /** It may as well be a plain setting, such as a model's name. It is masked, and holds nothing up. */
  isDoubtful?: boolean;
}

/** A shorter value turns up in honest text by chance. */
const MIN_LENGTH = 6;

const SECRET_WORD =
  /(^|_)(\w*(KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE)|PASS|PW|PAT|AUTH|CREDENTIALS?|DSN|SALT|COOKIE|WEBHOOK)S?(_|$)|._PWD$/;
const ABOUT_A_SECRET =
  /_(FILE|PATH|DIR|SOCK|NAME|USER|USERNAME|HOST|DOMAIN|TYPE|METHOD|MODE|ENV|TTL|HEADER|PREFIX|PROVIDER)$|PUBLI(C|SHABLE)/;

/** Whether a variable or a field of this name holds a secret: `apiKey` does, and `API_KEY_FILE` does not. */
export function isSecretName(name: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/\W/g, '_')
    .toUpperCase();
  return SECRET_WORD.test(words) && !ABOUT_A_SECRET.test(words);
}

/** Secrets whose values we know, and so can find wherever they turn up. */
export class Secrets {
  /** By each way to write a value. A doubtful one has no name. */
  readonly #names = new Map<string, string | undefined>();
  readonly #pattern: RegExp | undefined;

  constructor(secrets: readonly Secret[]) {
    for (const { name, value, isDoubtful } of secrets.filter(({ value }) => value.length >= MIN_LENGTH)) {
      for (const form of formsOf(value)) this.#names.set(form, isDoubtful ? this.#names.get(form) : name);
    }

    const longestFirst = [...this.#names.keys()].sort((one, other) => other.length - one.length);
    const choices = longestFirst.map((form) => form.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
    this.#pattern = choices.length > 0 ? new RegExp(choices.join('|'), 'g') : undefined;
  }

  get isEmpty(): boolean {
    return this.#names.size === 0;
  }

  /** Replaces known values, and what can be nothing but a key. All else stays as it is. */
  readonly mask = (text: string): string =>
    redactKeys(this.#pattern ? text.replace(this.#pattern, MARK) : text);

  /** Masks every text within plain data, keys too. */
  readonly maskAll = <Data>(data: Data): Data => this.#maskWithin(data, new Map()) as Data;

  /** The names of the known secrets whose values `text` holds. */
  readonly heldIn = (text: string): string[] => {
    const held = [...this.#names].flatMap(([form, name]) => (name && text.includes(form) ? [name] : []));
    return [...new Set(held)];
  };

  #maskWithin(data: unknown, copies: Map<object, object>): unknown {
    if (typeof data === 'string') return this.mask(data);
    if (!isPlain(data)) return data;
    if (copies.has(data)) return copies.get(data);

    const copy = Array.isArray(data) ? [] : {};
    copies.set(data, copy);
    for (const [key, each] of Object.entries(data)) {
      const value = this.#maskWithin(each, copies);
      // Not by assignment, which treats the key `__proto__` apart.
      Object.defineProperty(copy, this.mask(key), {
        value,
        enumerable: true,
        writable: true,
        configurable: true,
      });
    }
    return copy;
  }
}

function isPlain(data: unknown): data is object {
  if (typeof data !== 'object' || data === null) return false;
  return Array.isArray(data) || [Object.prototype, null].includes(Object.getPrototypeOf(data));
}

/** A value as it is, and as it stands in JSON, in an address and in base64. */
function formsOf(value: string): string[] {
  const bytes = new TextEncoder().encode(value);
  const inAddress = encodeURIComponent(new TextDecoder().decode(bytes));

  // Base64 takes three bytes at a time, so a value has three forms, by where it starts in a longer text.
  const inBase64 = [0, 1, 2].map((skipped) => {
    const whole = bytes.slice(skipped, bytes.length - ((bytes.length - skipped) % 3));
    return btoa(Array.from(whole, (byte) => String.fromCharCode(byte)).join(''));
  });

  return [
    value,
    JSON.stringify(value).slice(1, -1),
    inAddress,
    ...inBase64.filter(({ length }) => length >= 12),
  ];
}
