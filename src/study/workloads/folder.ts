import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { FormicaryError } from '../../base/errors.js';
import { capabilitySchema } from '../../trails/inputs.js';
import { parseJson, readJsonLines, readText } from '../json-lines.js';
import { type Workload, workloadRunSchema } from './workload.js';

function filesIn(folder: string) {
  return { catalogue: join(folder, 'catalogue.json'), runs: join(folder, 'runs.jsonl') };
}

export function readWorkload(folder: string): Workload {
  const { catalogue, runs } = filesIn(folder);
  return {
    catalogue: parseJson(readText(catalogue), z.array(capabilitySchema), catalogue),
    runs: readJsonLines(runs, workloadRunSchema),
  };
}

export function writeWorkload(folder: string, workload: Workload): void {
  const { catalogue, runs } = filesIn(folder);
  if (existsSync(catalogue) || existsSync(runs)) {
    throw new FormicaryError('file_exists', `${folder} already holds a workload.`, 'Name another folder.');
  }

  mkdirSync(folder, { recursive: true });
  writeFileSync(catalogue, `${JSON.stringify(workload.catalogue, null, 2)}\n`);
  writeFileSync(runs, workload.runs.map((run) => `${JSON.stringify(run)}\n`).join(''));
}
