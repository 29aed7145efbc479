export { FormicaryError } from '../base/errors.js';
export { openTrails, type TrailsOptions } from '../loop/open-trails.js';
export type * from '../trails/public-types.js';
