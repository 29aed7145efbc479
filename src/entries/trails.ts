export { FormicaryError } from '../base/errors.js';
export { openTrails, type TrailsOptions } from '../loop/open-trails.js';
export { createEvaluator } from '../study/evaluator.js';
export { pretrain } from '../study/pretrain.js';
export type * from '../trails/public-types.js';
