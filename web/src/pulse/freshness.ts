/** Pulse lives in files and git, which send no event when they change. */
export const POLLED = { everyMs: 15_000 };
