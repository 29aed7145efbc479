import { isClustered } from '../../app/cluster-settings.js';
import type { Item } from '../../work/item.js';
import type { ItemRuling } from '../work/rulings.js';
import { type ProjectOptions, projectFor } from './project.js';
import type { RulingOptions } from './ruling.js';

/** The item of `work` that an id names, itself or by one of its tasks. */
export async function itemNamed(id: string, options: ProjectOptions): Promise<Item | undefined> {
  const { hasWork, withWork } = await import('../../app/work/open-work.js');
  const project = projectFor(options);
  if (!hasWork(project) && !isClustered(project)) return undefined;

  return withWork(project, {}, ({ items }) => items.find(id));
}

/** False where the id names no item, so that the ruling is the council's. */
export async function ruledOnItem(id: string, ruling: ItemRuling, options: RulingOptions): Promise<boolean> {
  if (!(await itemNamed(id, options))) return false;

  await (await import('../work/rulings.js')).ruleOnItem(id, ruling, options);
  return true;
}
