import { existsSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { z } from 'zod';
import { agentSettingsSchema } from '../agents/settings.js';
import { FormicaryError } from '../base/errors.js';
import { type Constitution, constitutionSchema } from '../council/constitution.js';
import { sameName } from '../council/names.js';
import { policySchema, resolvePolicy } from '../council/policy.js';
import { pulseSettingsSchema } from '../pulse/settings.js';
import type { Project } from '../system/locate.js';
import { readYamlFile } from '../system/yaml-file.js';
import { checkSettingsSchema } from './check.js';
import { clusterSettingsSchema } from './cluster-settings.js';
import { trailsSettingsSchema } from './project-trails.js';
import { serverSettingsSchema } from './server-settings.js';
import { webhookSchema } from './webhook.js';
import { workSettingsSchema } from './work/settings.js';

/** The whole of formicary.yaml. */
export const settingsSchema = z
  .strictObject({
    agents: z.array(agentSettingsSchema).default([]),
    policy: policySchema.default({}),
    check: checkSettingsSchema.optional(),
    constitution: z.string().optional().describe('The path of a YAML file of boundaries and preferences.'),
    webhooks: z.record(z.string(), webhookSchema).default({}).describe('By escalation target.'),
    seed: z
      .number()
      .optional()
      .describe('Fixes the order in which voters see contenders, and the last tie-break. Default: 1.'),
    trails: trailsSettingsSchema.optional(),
    pulse: pulseSettingsSchema.optional(),
    work: workSettingsSchema.optional(),
    server: serverSettingsSchema.optional(),
    cluster: clusterSettingsSchema.optional(),
  })
  .superRefine(({ agents, policy, webhooks }, context) => {
    const refuse = (path: PropertyKey[], input: string, message: string) =>
      context.addIssue({ code: 'custom', path, input, message });

    agents.forEach(({ id }, index) => {
      const twin = agents.slice(0, index).find((other) => sameName(other.id, id));
      if (twin)
        refuse(['agents', index, 'id'], id, `Choose an id that differs from "${twin.id}" in more than case`);
    });

    const { planner, escalationTarget } = resolvePolicy(policy);
    const targets = Object.keys(webhooks);
    if (targets[0] !== undefined && !targets.some((target) => sameName(target, escalationTarget))) {
      const remedy = `Escalations go to ${escalationTarget}: use that name, or set policy.escalationTarget`;
      refuse(['webhooks', targets[0]], targets[0], remedy);
    }
    if (planner && !agents.some(({ id }) => sameName(id, planner))) {
      refuse(['policy', 'planner'], planner, 'Give the id of one of the agents');
    }
  });

export type Settings = Omit<z.output<typeof settingsSchema>, 'constitution'> & {
  constitution?: Constitution;
};

export function readSettings({ root, settingsFile }: Project): Settings {
  if (!existsSync(settingsFile)) {
    const cause = `There is no ${relative(process.cwd(), settingsFile)}.`;
    throw new FormicaryError('file_missing', cause, 'Run `formicary init` to write one.', {
      file: settingsFile,
    });
  }

  const { constitution: path, ...settings } = readYamlFile(settingsFile, settingsSchema);
  return {
    ...settings,
    constitution: path ? readYamlFile(resolve(root, path), constitutionSchema) : undefined,
  };
}
