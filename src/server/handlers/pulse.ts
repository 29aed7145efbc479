import { teamDigest } from '../../app/digest.js';
import { prepareCopy } from '../../app/prepare-copy.js';
import { PHASES, type Phase, type PulseSettings } from '../../pulse/settings.js';
import type { pulseRoutes } from '../api/pulse-routes.js';
import type { Call, Handlers } from '../context.js';

const acting = ({ pulses, caller }: Call) => pulses.actingAs(caller);
const reading = ({ pulses, caller }: Call) => pulses.readBy(caller);

export const pulseHandlers: Handlers<typeof pulseRoutes> = {
  async board(_, call) {
    const pulse = await reading(call);
    return {
      ...(await pulse.overview()),
      hats: pulse.hats(),
      faults: pulse.faults(),
      warnings: call.pulses.warnings,
      behindSince: call.pulses.behindSince,
    };
  },

  claim: async ({ id, ...options }, call) => (await acting(call)).claim(id, options),
  renew: async ({ id }, call) => (await acting(call)).renew(id),
  release: async ({ id, force }, call) => (await acting(call)).release(id, { force }),
  done: async ({ id }, call) => (await acting(call)).done(id),

  async ideas(_, call) {
    const pulse = await reading(call);
    const [ideas, triage] = await Promise.all([pulse.ideas(), pulse.triage()]);
    return { ideas, triage };
  },

  postIdea: async ({ text }, call) => (await acting(call)).idea(text),
  acceptIdea: async ({ id, ...acceptance }, call) => (await acting(call)).accept(id, acceptance),
  rejectIdea: async ({ id, ...rejection }, call) => (await acting(call)).reject(id, rejection),
  deferIdea: async ({ id, ...deferral }, call) => (await acting(call)).defer(id, deferral),
  reopenIdea: async ({ id, ...reopening }, call) => (await acting(call)).reopen(id, reopening),

  async gates({ item }, call) {
    const pulse = await reading(call);
    const notRun = phasesWithCommands(pulse.settings);
    const others = PHASES.filter((phase) => !notRun.includes(phase));

    const gates = await Promise.all(others.map((phase) => pulse.gate(phase, { item })));
    return { gates, notRun, signed: pulse.settings.sign, runs: await call.gateRuns.latest(item) };
  },

  async runGate({ phase, item }, call) {
    const pulse = await acting(call);
    return call.gateRuns.run({ phase, item }, call.caller.name, (signal) =>
      pulse.gate(phase, { item, signal, prepareCopy }),
    );
  },

  async signGate({ phase, item }, call) {
    const pulse = await acting(call);
    return call.gateRuns.run({ phase, item }, call.caller.name, (signal) =>
      pulse.sign(phase, { item, signal, prepareCopy }),
    );
  },

  digest: async (period, call) => teamDigest(await reading(call), period),
};

/** Looking at a page must not start a build. */
function phasesWithCommands({ build, test, fitness }: PulseSettings): Phase[] {
  const hasFitness = Object.keys(fitness).length > 0;
  const runs: Partial<Record<Phase, unknown>> = {
    coding: build || hasFitness,
    testing: test,
    release: hasFitness,
  };

  return PHASES.filter((phase) => runs[phase]);
}
