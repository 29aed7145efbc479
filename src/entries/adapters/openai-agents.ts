export { withTrails } from '../../adapters/sdks/openai-agents.js';
export type { AdapterOptions } from '../../adapters/sdks/options.js';
