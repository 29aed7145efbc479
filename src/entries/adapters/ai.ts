export { withTrails } from '../../adapters/sdks/ai.js';
export type { AdapterOptions } from '../../adapters/sdks/options.js';
