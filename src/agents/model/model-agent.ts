import type { z } from 'zod';
import { AgentFailure, type BidRequest, type Spent } from '../../council/agent.js';
import { hasSkill } from '../../council/names.js';
import { replySchemas } from '../../council/replies.js';
import { requireRoom } from '../faults.js';
import { type ConnectOptions, launchOptions } from '../launch.js';
import { type ClosableAgent, Lifetime } from '../lifetime.js';
import { arguePrompt, bidPrompt, executePrompt, planPrompt, reviewPrompt, votePrompt } from '../prompts.js';
import { readReply } from '../read-reply.js';
import type { ModelAgentSettings } from '../settings.js';
import { Endpoint } from './endpoint.js';
import type { UsableTool } from './mcp-server.js';
import { type Done, runToolLoop } from './tool-loop.js';
import { toolbox } from './toolbox.js';

const TIMEOUTS_MS = { bid: 60_000, negotiate: 120_000, execute: 15 * 60_000, review: 5 * 60_000 };
const MAX_QUOTED = 200;

/** What a reply cost is measured, so the model's own word for it is not read. */
const said = {
  bid: replySchemas.bid.pick({ confidence: true, subtasks: true, reasoning: true }),
  argue: replySchemas.argue.omit({ spent: true }),
  vote: replySchemas.vote.omit({ spent: true }),
  review: replySchemas.review.omit({ spent: true }),
  plan: replySchemas.plan.omit({ spent: true }),
};

/** An agent that is a model behind an OpenAI-compatible or Anthropic endpoint, with MCP servers as its tools. */
export function modelAgent(settings: ModelAgentSettings, options: ConnectOptions): ClosableAgent {
  const { model, ...member } = settings;
  const { id, skills = [], costUsd } = member;
  const servers = toolbox(model.mcpServers ?? {}, () => launchOptions(settings, options));
  const endpoint = new Endpoint(model);
  const lifetime = new Lifetime();

  const system = [
    `You are ${id}, one of several agents that share a team's tasks.`,
    skills.length > 0 && `Your skills: ${skills.join(', ')}.`,
    model.instructions,
  ]
    .filter(Boolean)
    .join('\n');

  const ask = (
    prompt: string,
    { signal, limitUsd, onEvent }: BidRequest,
    tools: UsableTool[] = [],
    fixedUsd?: number,
  ) =>
    lifetime.run(signal, (signal) =>
      runToolLoop(endpoint, { system, prompt, tools, signal, limitUsd, onEvent, fixedUsd }),
    );

  return {
    ...member,
    skills,
    timeoutsMs: { ...TIMEOUTS_MS, ...member.timeoutsMs },

    async bid(request) {
      const open = request.task.subtasks.filter(({ capability }) => hasSkill({ skills }, capability));
      if (open.length === 0) return undefined;

      const tools = (await servers.tools()).map((tool) => tool.id);
      const { text, spent } = await ask(bidPrompt(request, open, tools), request);
      const bid = readReply(text, said.bid);

      if (!bid) return { confidence: 0, subtasks: [], reasoning: 'Its reply held no bid.', spent };
      return { ...bid, costUsd, spent };
    },

    async argue(request) {
      return required('argument', said.argue, await ask(arguePrompt(request), request));
    },

    async vote(request) {
      const { text, spent } = await ask(votePrompt(request), request);
      return { ...readReply(text, said.vote), spent };
    },

    async execute(request) {
      if (costUsd) requireRoom(model.name, costUsd, request);

      const { text, spent, calls } = await ask(
        executePrompt(request),
        request,
        await servers.tools(),
        costUsd,
      );
      if (!text.trim()) throw new AgentFailure(`${model.name} gave an empty answer.`, { ...spent, calls });

      return { output: text, ...spent, calls };
    },

    async review(request) {
      const readOnly = (await servers.tools()).filter((tool) => tool.isReadOnly);
      return required('verdict', said.review, await ask(reviewPrompt(request), request, readOnly));
    },

    async plan(request) {
      return required('plan', said.plan, await ask(planPrompt(request), request));
    },

    async listTools() {
      const tools = await servers.tools();
      return tools.map(({ id, kind, description, inputSchema }) => ({ id, kind, description, inputSchema }));
    },

    async close() {
      await Promise.all([lifetime.end(), servers.close()]);
    },
  };
}

function required<Reply>(
  name: string,
  schema: z.ZodType<Reply>,
  { text, spent }: Done,
): Reply & { spent: Spent } {
  const reply = readReply(text, schema);
  if (reply) return { ...reply, spent };

  throw new AgentFailure(`Its reply held no ${name}: ${text.slice(-MAX_QUOTED)}`, spent);
}
