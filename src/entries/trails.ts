export { openTrails, type TrailsOptions } from '../app/open-trails.js';
export { FormicaryError } from '../base/errors.js';
export { createEvaluator } from '../study/evaluator.js';
export { pretrain } from '../study/pretrain.js';
export type * from '../trails/public-types.js';
