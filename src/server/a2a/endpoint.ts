import type { AgentCard } from '@a2a-js/sdk';
import type { Context, Handler } from 'hono';
import { answer, answerWithCard } from '../../agents/a2a/routes.js';
import type { Env, Services } from '../context.js';
import { callOf } from '../router.js';
import { councilCard } from './cards.js';
import { CouncilHandler } from './council-handler.js';

export const A2A_PATH = '/a2a';

export function serveCard(services: Services): Handler<Env> {
  return (c) => answerWithCard(c, cardFor(c, services));
}

export function serveA2a(services: Services): Handler<Env> {
  return async (c) => {
    const handler = new CouncilHandler(callOf(c, services), cardFor(c, services));
    const response = await answer(c, handler);

    if (handler.refusal) throw handler.refusal;
    return response;
  };
}

function cardFor(c: Context, { settings, roster }: Services): AgentCard {
  const base = settings.publicUrl?.replace(/\/$/, '') ?? new URL(c.req.url).origin;
  return councilCard(roster.agents, base + A2A_PATH);
}
