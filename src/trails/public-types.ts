export type { Explanation } from './control/explain.js';
export type { Graph } from './control/graph.js';
export type { LoggedTask } from './control/history.js';
export type { Report } from './control/report.js';
export type { Embedder } from './embedder.js';
export type {
  Call,
  Capability,
  CapabilityKind,
  Outcome,
  Question,
  RegisteredCapability,
  Run,
} from './inputs.js';
export type { Lesson } from './lessons/draw.js';
export type { Lessons } from './lessons/lessons.js';
export type { SettingsInput as TrailsSettings } from './settings.js';
export type { TrailStore } from './store.js';
export type { Advice, Conversation, LiveHint, Narrowing, Trails, Turn, VerdictResult } from './trails.js';
