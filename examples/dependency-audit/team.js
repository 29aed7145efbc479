import { inventoryTaker } from './agents/inventory-taker.js';
import { labelReader, textReader } from './agents/licence-judges.js';
import { reporter } from './agents/reporter.js';

/** Four rule-based agents. None uses a model. */
export const team = {
  'inventory-taker': inventoryTaker,
  'label-reader': labelReader,
  'text-reader': textReader,
  reporter,
};
