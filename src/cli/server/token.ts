import { Option } from 'commander';
import { FormicaryError, suggest } from '../../base/errors.js';
import { dayOf, minuteOf } from '../../base/time.js';
import { nameKey } from '../../council/names.js';
import { openTokenStore } from '../../server/backend.js';
import { hasExpired, issueToken } from '../../server/tokens.js';
import { ROLES, type Role, type Token, type TokenStore } from '../../stores/tokens/store.js';
import { requirePerson } from '../../system/person.js';
import { type Define, examples, jsonOption, numberIn } from '../command.js';
import { configOption, type ProjectOptions, projectFor } from '../council/project.js';
import { note, report, table } from '../output.js';

export const define: Define = (token) => {
  const add = (name: string, summary: string, example: string) =>
    examples(token.command(name).description(summary), example)
      .addOption(configOption())
      .addOption(jsonOption());

  examples(token, 'formicary token create ci --role agent');

  add('create', 'Make a token, and print it once', 'formicary token create ci --role agent --days 90')
    .argument('<name>', 'whom it speaks as, in every record')
    .addOption(new Option('--role <role>', 'what it may do').choices(ROLES).default('viewer'))
    .option('--days <number>', 'how long it lasts (default: until it is revoked)', numberIn(0))
    .action((name: string, options) => withTokens(options, (store) => create(store, name, options)));

  add('list', 'List the tokens, without their secrets', 'formicary token list').action((options) =>
    withTokens(options, async (store) => report(options, await store.list(), describe)),
  );

  add('revoke', 'End a token at once, on every server', 'formicary token revoke ci')
    .argument('<name>', 'the token')
    .action((name: string, options) => withTokens(options, (store) => revoke(store, name, options)));
};

async function create(
  store: TokenStore,
  name: string,
  options: ProjectOptions & { role: Role; days?: number },
) {
  const { secret, ...token } = await issueToken(store, { name, role: options.role, days: options.days });

  report(options, { ...token, token: secret }, () => secret);
  note(`Made for ${token.name}, with the ${token.role} role. Only its hash is kept, so copy it now.`);
}

async function revoke(store: TokenStore, name: string, options: ProjectOptions) {
  if (await store.revoke(nameKey(name))) {
    return report(options, { revoked: nameKey(name) }, ({ revoked }) => `Revoked the token of ${revoked}.`);
  }

  const names = (await store.list()).map((token) => token.name);
  const remedy = names.length > 0 ? suggest(name, names) : 'There are no tokens.';
  throw new FormicaryError('unknown_token', `No token is named "${name}".`, remedy, { name });
}

function describe(tokens: Token[]): string {
  if (tokens.length === 0) return 'There are no tokens. The first `formicary serve` makes one.';

  return table(
    ['name', 'role', 'made', 'expires'],
    tokens.map((token) => [token.name, token.role, dayOf(token.createdAt), expiryOf(token)]),
  );
}

function expiryOf(token: Token): string {
  if (token.expiresAt === undefined) return 'never';
  return hasExpired(token) ? `expired ${dayOf(token.expiresAt)}` : minuteOf(token.expiresAt);
}

async function withTokens(options: ProjectOptions, work: (store: TokenStore) => Promise<void>) {
  requirePerson('make, list or revoke tokens');
  const store = await openTokenStore(projectFor(options));

  try {
    await work(store);
  } finally {
    await store.close();
  }
}
