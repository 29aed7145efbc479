import type { BaseContext, Progress, RequestOptions } from '@modelcontextprotocol/server';

/** The longest that a timer can wait. How long a call may take is for its caller to say, by cancelling. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;

/** Options that tie a forwarded request to the one it came from: progress flows back, and a cancel flows on. */
export function tiedTo({ mcpReq }: BaseContext): RequestOptions {
  const options = { signal: mcpReq.signal, timeout: NO_TIMEOUT_MS };
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return options;

  const onprogress = (progress: Progress) => {
    const notification = { method: 'notifications/progress', params: { ...progress, progressToken } };
    mcpReq.notify(notification).catch(unheard);
  };
  return { ...options, onprogress };
}

/** A notification to a peer that has left is nobody's fault. */
export function unheard(): void {}
