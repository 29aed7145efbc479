import type { ContentfulStatusCode as Status } from 'hono/utils/http-status';
import type { Logger } from 'pino';
import { FormicaryError } from '../base/errors.js';

export const CODES_BY_STATUS: [Status, string[]][] = [
  [400, ['invalid_input', 'subtask_needed']],
  [401, ['token_needed', 'bad_signature']],
  [403, ['role_needed', 'unknown_host', 'unknown_origin', 'needs_a_person']],
  [
    404,
    ['unknown_route', 'unknown_task', 'unknown_agent', 'unknown_subtask', 'no_such_item', 'no_such_idea'],
  ],
  [405, ['wrong_method']],
  [413, ['too_large']],
  [415, ['not_json']],
  [429, ['rate_limited', 'queue_full', 'too_many_streams']],
  [
    503,
    [
      'store_unavailable',
      'store_unusable',
      'store_damaged',
      'store_mismatch',
      'council_closed',
      'closed',
      'draining',
      'journal_busy',
    ],
  ],
];

/** Any other mistake is a sound request that the present state does not allow. */
const CONFLICT = 409;

export interface Refusal {
  status: Status;
  headers: Record<string, string>;
  error: { code: string; message: string; remedy?: string; field?: string };
}

/** What a caller is told. Our own faults keep their details for the log. */
export function refusalOf(thrown: unknown, log: Logger): Refusal {
  if (!(thrown instanceof FormicaryError)) {
    log.error({ err: thrown }, 'a request failed');

    const message = "The server failed. The cause is in the server's log.";
    return { status: 500, headers: {}, error: { code: 'internal', message } };
  }

  const { code, message, remedy, fields } = thrown;
  const status = CODES_BY_STATUS.find(([, codes]) => codes.includes(code))?.[0] ?? CONFLICT;
  const headers: Refusal['headers'] = {};

  if (status === 401) headers['www-authenticate'] = 'Bearer';
  if (status === 405) headers.allow = String(fields.allow);
  if (status === 429 || status === 503) headers['retry-after'] = String(fields.retryAfterSeconds ?? 1);

  const field = (Array.isArray(fields.path) && fields.path.join('.')) || undefined;
  return { status, headers, error: { code, message, remedy, field } };
}
