import { isAbsolute, relative, resolve, sep } from 'node:path';
import type { PermissionOption, RequestPermissionResponse, ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { Turn } from '../program.js';

const READING = ['read', 'search', 'think'];
const WRITING = ['edit', 'delete', 'move'];

export function isWriting({ kind }: ToolCallUpdate): boolean {
  return WRITING.includes(kind ?? '');
}

/** A reviewer may only read. A leader may do all but write outside its folder, or enter a mode that stops it asking. */
export function mayUse(call: ToolCallUpdate, { role, cwd }: Pick<Turn, 'role' | 'cwd'>): boolean {
  if (role === 'reviewer') return READING.includes(call.kind ?? '');
  if (call.kind === 'switch_mode') return false;
  if (!isWriting(call)) return true;

  const diffs = (call.content ?? []).filter((content) => content.type === 'diff');
  return [...(call.locations ?? []), ...diffs].every(({ path }) => isWithin(cwd, path));
}

/** Never "always": a program may keep that in its settings, beyond this turn. */
export function answerWith(options: PermissionOption[], isAllowed: boolean): RequestPermissionResponse {
  const option = options.find(({ kind }) => kind === (isAllowed ? 'allow_once' : 'reject_once'));
  return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
}

function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, resolve(folder, path));
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}
