export type { Input, Output } from '../server/api/routes.js';
export { ApiError } from '../server/client/api-error.js';
export { type CallOptions, type Client, type ClientOptions, createClient } from '../server/client/client.js';
