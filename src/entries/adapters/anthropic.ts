export { withTrails } from '../../adapters/sdks/anthropic.js';
export type { AdapterOptions } from '../../adapters/sdks/options.js';
