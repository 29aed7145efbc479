export { trailsMiddleware, withTrails } from '../../adapters/sdks/langchain.js';
export type { AdapterOptions } from '../../adapters/sdks/options.js';
