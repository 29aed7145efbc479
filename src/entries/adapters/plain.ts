export type { AdapterOptions } from '../../adapters/sdks/options.js';
export { type PlainMessage, startTask, type Task } from '../../adapters/sdks/plain.js';
