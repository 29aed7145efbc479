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
export type { SettingsInput as TrailsSettings } from './settings.js';
export type { TrailStore } from './store.js';
export type { Advice, Conversation, LiveHint, Narrowing, Trails, Turn, VerdictResult } from './trails.js';
