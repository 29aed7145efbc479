/** A `problem` stops something from working. A `warning` may be meant. Each says how to mend it. */
export interface Finding {
  status: 'ok' | 'warning' | 'problem';
  message: string;
}

export const ok = (message: string): Finding => ({ status: 'ok', message });
export const warning = (message: string): Finding => ({ status: 'warning', message });
export const problem = (message: string): Finding => ({ status: 'problem', message });
