import type { PresetName } from '../settings.js';
import { claudeCode } from './claude-code.js';
import { codex } from './codex.js';
import { gemini } from './gemini.js';
import type { Preset } from './preset.js';

export const presets: Record<PresetName, Preset> = { 'claude-code': claudeCode, codex, gemini };
