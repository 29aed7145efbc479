type Details = ErrorOptions & Partial<Pick<ApiError, 'retryAfterSeconds' | 'field' | 'remedy'>>;

/** A refusal by the server. `message` states the cause and the remedy, for a person. */
export class ApiError extends Error {
  override readonly name = 'ApiError';
  /** The HTTP status, or 0 where there was no answer. */
  readonly status: number;
  readonly code: string;
  /** When to try again, after a 429 or a 503. */
  readonly retryAfterSeconds: number | undefined;
  /** The field at fault, such as `subtasks.0.id`. */
  readonly field: string | undefined;
  /** The end of `message`, which says what to do. */
  readonly remedy: string | undefined;

  constructor(status: number, code: string, message: string, details: Details = {}) {
    const { retryAfterSeconds, field, remedy, ...options } = details;

    super(message, options);
    this.status = status;
    this.code = code;
    this.retryAfterSeconds = retryAfterSeconds;
    this.field = field;
    this.remedy = remedy;
  }
}

export function unreachable(url: string, cause: unknown): ApiError {
  return new ApiError(0, 'unreachable', `${url} cannot be reached. Check that the server runs.`, { cause });
}

/** A proxy in between answers in its own words, if at all. */
export async function errorFrom(response: Response): Promise<ApiError> {
  const body = (await response.json().catch(() => null)) as { error?: Partial<ApiError> } | null;
  const {
    code = 'bad_answer',
    message = `The server answered ${response.status}.`,
    field,
    remedy,
  } = body?.error ?? {};
  const retryAfterSeconds = Number(response.headers.get('retry-after')) || undefined;

  return new ApiError(response.status, code, message, { retryAfterSeconds, field, remedy });
}
