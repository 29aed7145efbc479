import { probeConfinement } from '../../src/system/confinement/probe.js';

/** Whether this machine can confine a program. Tests of the confinement itself are skipped where it cannot. */
export const canConfine = (await probeConfinement([])) === undefined;
