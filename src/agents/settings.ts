import { z } from 'zod';
import { timeoutsSchema } from '../council/policy.js';
import { nameSchema } from '../council/task.js';
import { address, commandLine, variableName, word } from '../system/setting-types.js';

const KINDS = ['a2a', 'acp', 'command', 'model'] as const;

export const PRESET_NAMES = ['claude-code', 'codex', 'gemini'] as const;

const price = z.number().nonnegative();

const pricesSchema = z
  .strictObject({ input: price, cachedInput: price.optional(), output: price })
  .describe("What you pay, where that is not the model's list price.");

const a2aSchema = z.strictObject({
  url: address.describe('Its base address, or that of its card.'),
  tokenEnv: variableName.optional().describe('The environment variable that holds its token.'),
});

const commandSchema = z.strictObject({
  run: commandLine.describe('Program and arguments. The prompt replaces {prompt}, or else goes to stdin.'),
  review: z
    .union([z.boolean(), commandLine])
    .optional()
    .describe('Whether it reviews too, or another command line to review with.'),
  cwd: z.string().optional().describe("Relative to the project's root."),
  preflight: z
    .union([z.literal(false), commandLine])
    .optional()
    .describe(
      "A command that exits 0 if the program is logged in. It replaces a preset's own; false skips that.",
    ),
  preset: z
    .enum(PRESET_NAMES)
    .optional()
    .describe(
      'The coding host that the program is, so that its tool calls and cost are read from its output.',
    ),
  usdPerMillionTokens: pricesSchema.optional(),
  silenceMs: z
    .int()
    .positive()
    .max(2 ** 31 - 1)
    .optional()
    .describe('How long it may give no sign of life, with no tool running, before it is stopped.'),
});

const acpSchema = commandSchema.omit({ preset: true }).extend({
  run: commandLine.describe('Program and arguments that make it speak the protocol on stdin and stdout.'),
  review: commandSchema.shape.review.describe('False if it should not review, or another command line.'),
});

const mcpServerSchema = z
  .strictObject({
    command: z.string().min(1).optional(),
    args: z.array(word).optional(),
    url: address.optional(),
    tokenEnv: variableName.optional().describe('The environment variable that holds its bearer token.'),
    tools: z.array(z.string()).optional().describe('The only tools to offer. All, if left out.'),
  })
  .refine(({ command, url }) => !command !== !url, 'Give either command or url');

const modelSchema = z.strictObject({
  api: z.enum(['openai', 'openai-responses', 'anthropic']).describe('The protocol that the endpoint speaks.'),
  name: z.string().min(1),
  url: address.optional().describe("The endpoint's base address. The provider's own, if left out."),
  keyEnv: variableName.optional().describe('The environment variable that holds the key.'),
  instructions: z.string().optional(),
  maxSteps: z.int().positive().optional().describe('The most model calls in one attempt or review.'),
  maxTokens: z.int().positive().optional().describe('The most output tokens in one model call.'),
  usdPerMillionTokens: pricesSchema.optional(),
  mcpServers: z.record(nameSchema, mcpServerSchema).optional(),
});

const memberSchema = z.strictObject({
  id: nameSchema,
  skills: z.array(nameSchema).optional().describe('The capabilities that it may lead.'),
  costUsd: price.optional().describe('What an attempt usually costs.'),
  timeoutsMs: timeoutsSchema.optional(),
  env: z
    .array(variableName)
    .optional()
    .describe('The variables to pass on to its programs, such as its key.'),
});

const a2aSetting = z.union([address, a2aSchema]).describe('An agent that speaks A2A 1.0 or 0.3.');
const acpSetting = z
  .union([commandLine, acpSchema])
  .describe('A program that speaks the Agent Client Protocol.');
const commandSetting = z.union([commandLine, commandSchema]).describe('A program, run without a shell.');

export const a2aAgentSchema = memberSchema.extend({ a2a: a2aSetting });
export const acpAgentSchema = memberSchema.extend({ acp: acpSetting });
export const commandAgentSchema = memberSchema.extend({ command: commandSetting });
export const modelAgentSchema = memberSchema.extend({ model: modelSchema });

/** One entry of `agents:` in the settings file. */
export const agentSettingsSchema = memberSchema
  .extend({
    a2a: a2aSetting.optional(),
    acp: acpSetting.optional(),
    command: commandSetting.optional(),
    model: modelSchema.optional(),
  })
  .superRefine((settings, context) => {
    const [first, second] = KINDS.filter((kind) => settings[kind] !== undefined);

    if (!first) {
      const message = 'Say how to reach the agent, with a2a, acp, command or model';
      context.addIssue({ code: 'custom', input: settings, message });
    } else if (second) {
      const message = `The agent has ${first} already: keep one of the two`;
      context.addIssue({ code: 'custom', path: [second], input: settings[second], message });
    }
  });

export type AgentSettings = z.output<typeof agentSettingsSchema>;
export type A2aAgentSettings = z.output<typeof a2aAgentSchema>;
export type CommandAgentSettings = z.output<typeof commandAgentSchema>;
export type ModelAgentSettings = z.output<typeof modelAgentSchema>;
export type A2aAddress = z.output<typeof a2aSchema>;
export type ModelSettings = z.output<typeof modelSchema>;
export type ToolServerSettings = z.output<typeof mcpServerSchema>;
export type CommandSettings = z.output<typeof commandSchema>;
export type StatedPrices = z.output<typeof pricesSchema>;
export type PresetName = (typeof PRESET_NAMES)[number];

export function kindOf(settings: AgentSettings): (typeof KINDS)[number] {
  return KINDS.find((kind) => settings[kind]) ?? 'model';
}

/** The long form of an `a2a`. */
export function addressOf(a2a: A2aAgentSettings['a2a']): A2aAddress {
  return typeof a2a === 'string' ? { url: a2a } : a2a;
}

/** The long form of a `command`. */
function commandSettingsOf(command: CommandAgentSettings['command']): CommandSettings {
  return Array.isArray(command) ? { run: command } : command;
}

/** The long form of a `command` or an `acp`. Nothing for an agent that is no program. */
export function programOf({ acp, command }: AgentSettings): CommandSettings | undefined {
  if (acp) return { review: true, ...commandSettingsOf(acp) };
  return command && commandSettingsOf(command);
}

/** The provider's key goes to another address only where the settings say so. */
export function keyEnvOf({ api, url, keyEnv }: ModelSettings): string | undefined {
  if (keyEnv || url) return keyEnv;
  return api === 'anthropic' ? 'ANTHROPIC_API_KEY' : 'OPENAI_API_KEY';
}

export function presetNameOf({ command }: AgentSettings): PresetName | undefined {
  return command && commandSettingsOf(command).preset;
}
