export type Rule =
  | 'broken-file'
  | 'unread-row'
  | 'duplicate-id'
  | 'imported-twice'
  | 'broken-reference'
  | 'dependency-cycle'
  | 'missing-file'
  | 'missing-row'
  | 'unknown-status'
  | 'stale-total'
  | 'superseded-decision'
  | 'not-accepted'
  | 'rewritten-log'
  | 'commit-without-item'
  | 'claim-conflict'
  | 'expired-claim'
  | 'slow-review'
  | 'unconfirmed'
  | 'fitness';

export interface Finding {
  rule: Rule;
  /** Only errors fail the check. */
  severity: 'error' | 'warning';
  /** The id, commit or name that it is about. With the rule and the file, it is what a baseline remembers. */
  subject: string;
  message: string;
  file?: string;
  line?: number;
}

interface Where {
  file?: string;
  line?: number;
}

export function error(rule: Rule, subject: string, { file, line }: Where, message: string): Finding {
  return { rule, severity: 'error', subject, message, file, line };
}

export function warning(rule: Rule, subject: string, where: Where, message: string): Finding {
  return { ...error(rule, subject, where, message), severity: 'warning' };
}
