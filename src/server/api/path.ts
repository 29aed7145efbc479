export const API_PATH = '/api/v1';

/** A `{name}` in a route's path. */
export const PATH_FIELD = /\{(\w+)\}/g;
