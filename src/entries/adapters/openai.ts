export { withTrails } from '../../adapters/sdks/openai.js';
export type { AdapterOptions } from '../../adapters/sdks/options.js';
