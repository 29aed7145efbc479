import { z } from 'zod';
import { timeoutsSchema } from '../council/policy.js';
import { nameSchema } from '../council/task.js';
import { address, commandLine, variableName, word } from '../system/setting-types.js';

const KINDS = ['a2a', 'acp', 'command', 'model'] as const;

export const PRESET_NAMES = ['claude-code', 'codex', 'gemini'] as const;

const price = z.number().nonnegative();

const pricesSchema = z
  .strictObject({
    input: price.describe('Dollars for a million input tokens. Writing to a cache counts 1.25 times this.'),
    cachedInput: price
      .optional()
      .describe('The same, for tokens that are read from a cache. Default: input.'),
    output: price.describe('Dollars for a million output tokens.'),
  })
  .describe(
    "What you pay, where that is not the model's list price: 0 for a local model. A plain command counts no tokens.",
  );

const a2aSchema = z.strictObject({
  url: address.describe('Its base address, or that of its card if it ends in .json.'),
  tokenEnv: variableName
    .optional()
    .describe("The environment variable that holds its bearer token, which is sent only to url's origin."),
});

const commandSchema = z.strictObject({
  run: commandLine.describe(
    'The program and its arguments. The prompt replaces {prompt}, or else goes to stdin. One of over 120 kB goes to stdin and to a file that the argument names.',
  ),
  review: z
    .union([z.boolean(), commandLine])
    .optional()
    .describe('True to review with the same command line, or another command line to review with.'),
  cwd: z.string().optional().describe("The folder that it runs in, from the project's root."),
  preflight: z
    .union([z.literal(false), commandLine])
    .optional()
    .describe(
      'A command line that exits 0 if the program is logged in, which work runs first. It replaces the test of a preset or an ACP program, and false skips that test.',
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
    .describe(
      'How long it may be silent, with no tool running, before it is stopped. Default: 5 minutes for a host or an ACP program that its provider has not answered, 15 for one that it has, and the deadline for a plain command.',
    ),
});

const acpSchema = commandSchema.omit({ preset: true }).extend({
  run: commandLine.describe('Program and arguments that make it speak the protocol on stdin and stdout.'),
  review: commandSchema.shape.review.describe(
    'False if it should not review, or another command line to review with. Default: true.',
  ),
});

const mcpServerSchema = z
  .strictObject({
    command: z
      .string()
      .min(1)
      .optional()
      .describe('The program of a server on stdio. It starts when it is first needed, and again if it dies.'),
    args: z.array(word).optional().describe("That program's arguments."),
    url: address.optional().describe('The address of a server over HTTP, in place of command.'),
    tokenEnv: variableName.optional().describe('The environment variable that holds its bearer token.'),
    tools: z.array(z.string()).optional().describe('The only tools to offer. Default: all.'),
  })
  .refine(({ command, url }) => !command !== !url, 'Give either command or url');

const modelSchema = z.strictObject({
  api: z
    .enum(['openai', 'openai-responses', 'anthropic'])
    .describe(
      'The protocol that the endpoint speaks. openai is the Responses API at OpenAI, and chat completions at any other url.',
    ),
  name: z.string().min(1).describe('The model, as the endpoint names it.'),
  url: address
    .optional()
    .describe(
      "The endpoint's base address. Redirects are not followed. Default: OPENAI_BASE_URL or ANTHROPIC_BASE_URL, or else the provider's own.",
    ),
  keyEnv: variableName
    .optional()
    .describe(
      'The environment variable that holds the key. Default: OPENAI_API_KEY or ANTHROPIC_API_KEY, and none with a url, so that a key goes elsewhere only if you name it.',
    ),
  instructions: z.string().optional().describe('Text to add to the system prompt.'),
  maxSteps: z
    .int()
    .positive()
    .optional()
    .describe('The most model calls in one attempt or review. Reaching it is a failure. Default: 20.'),
  maxTokens: z
    .int()
    .positive()
    .optional()
    .describe(
      "The most output tokens in one model call. Default: the endpoint's, or 32,000 for anthropic or under a cap.",
    ),
  usdPerMillionTokens: pricesSchema.optional(),
  mcpServers: z
    .record(nameSchema, mcpServerSchema)
    .optional()
    .describe(
      'MCP servers by name, whose tools the model calls as server__tool. A result is cut at 100,000 characters, and images are left out.',
    ),
});

const memberSchema = z.strictObject({
  id: nameSchema.describe('Its name, and the key of its reputation.'),
  skills: z
    .array(nameSchema)
    .optional()
    .describe(
      "The capabilities that it may lead. Every agent may lead general. Default for an A2A agent: the ids and tags of its card's skills.",
    ),
  costUsd: price
    .optional()
    .describe(
      'What an attempt usually costs. It is not started with less, and is charged this where nothing better is known.',
    ),
  timeoutsMs: timeoutsSchema
    .optional()
    .describe(
      "Its own deadlines. Default: 30 minutes to execute and 10 to review for a program; 15 and 5 for a model, with 1 to bid and 2 to negotiate; for an A2A agent its card's, or else the policy's.",
    ),
  env: z
    .array(variableName)
    .optional()
    .describe('The environment variables to pass on to its programs, such as its key.'),
});

const a2aSetting = z.union([address, a2aSchema]).describe('An agent that speaks A2A 1.0 or 0.3.');
const acpSetting = z
  .union([commandLine, acpSchema])
  .describe('A program that speaks the Agent Client Protocol. A list is short for run alone.');
const commandSetting = z
  .union([commandLine, commandSchema])
  .describe('A program, run without a shell. A list is short for run alone.');
const modelSetting = modelSchema.describe('A model behind an OpenAI-compatible or Anthropic endpoint.');

export const a2aAgentSchema = memberSchema.extend({ a2a: a2aSetting });
export const acpAgentSchema = memberSchema.extend({ acp: acpSetting });
export const commandAgentSchema = memberSchema.extend({ command: commandSetting });
export const modelAgentSchema = memberSchema.extend({ model: modelSetting });

/** One entry of `agents:` in the settings file. */
export const agentSettingsSchema = memberSchema
  .extend({
    a2a: a2aSetting.optional(),
    acp: acpSetting.optional(),
    command: commandSetting.optional(),
    model: modelSetting.optional(),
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
