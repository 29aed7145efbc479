import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { ACP_PROGRAMS } from '../../agents/acp/programs.js';
import { presets } from '../../agents/presets/presets.js';
import { isInstalled } from '../../agents/program.js';
import { PRESET_NAMES } from '../../agents/settings.js';
import { hosts } from '../../hosts/hosts.js';
import type { Toolchain } from './toolchain.js';

/** A coding agent that could join, with the permissions that it would get. */
export interface Offer {
  /** Its preset, or else its program. */
  name: string;
  program: string;
  title: string;
  /** What it may do, in words, and what a person should know before consenting. */
  notes: string[];
  /** The lines of its entry that say how to reach it. */
  reach: string[];
}

/** The agents on the PATH. None is started. */
export function offersIn(root: string, toolchain: Toolchain | undefined): Offer[] {
  const ofPresets = PRESET_NAMES.map((name): Offer => {
    const { run, review, permits, caution } = presets[name].propose(toolchain?.test);
    const { title } = hosts[name];

    return {
      name,
      title,
      program: run[0] ?? name,
      notes: [`${title} may ${permits}. As a reviewer it may only read.`, ...(caution ? [caution] : [])],
      reach: ['command:', `  preset: ${name}`, `  run: ${listText(run)}`, `  review: ${listText(review)}`],
    };
  });

  const isMeant = (sign: string | undefined) => !sign || existsSync(join(homedir(), sign));
  const ofProtocol = ACP_PROGRAMS.filter(({ sign }) => isMeant(sign)).map(
    ({ title, run }): Offer => ({
      name: run[0],
      title,
      program: run[0],
      notes: [
        `${title} may edit files in its folder, and run any command. As a reviewer it may only read.`,
        'If it takes its key from a variable, name that here, as in env: [ITS_API_KEY].',
      ],
      reach: [`acp: ${listText(run)}`],
    }),
  );

  return [...ofPresets, ...ofProtocol].filter(({ program }) => isInstalled(program, root));
}

/** Whether the text of a settings file names it already. */
export function isIn(settings: string, { name, program }: Offer): boolean {
  return new RegExp(`^[^#\n]*(preset: ${name}|\\b${program}\\W+acp\\b)`, 'm').test(settings);
}

/** As an entry of `agents:`. */
export function entryText({ program, notes, reach }: Offer): string {
  return [
    ...notes.map((note) => `  # ${note}`),
    `  - id: ${program}`,
    ...['skills: [coding]', ...reach].map((line) => `    ${line}`),
  ].join('\n');
}

export function settingsText(offers: readonly Offer[], toolchain: Toolchain | undefined): string {
  const quorum =
    offers.length > 1
      ? ['    # The agents that did not do the work review it.', '    default: majority']
      : ['    # One agent cannot review itself, so the check alone decides.', '    default: none'];
  const check = toolchain ? `check: ${listText(toolchain.test.split(' '))}` : '# check: [make, test]';

  const sections = [
    ['agents:', offers.map(entryText).join('\n\n')],
    ['policy:', '  quorum:', ...quorum],
    ['# A result passes only if this exits 0.', check],
    toolchain?.setup
      ? [
          'work:',
          '  # Prepares each new copy of the project.',
          `  setup: ${stringify(toolchain.setup, { lineWidth: 0 }).trim()}`,
        ]
      : [],
  ];
  return `\n${sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}

function listText(words: readonly string[]): string {
  return stringify(words, { collectionStyle: 'flow', flowCollectionPadding: false, lineWidth: 0 }).trim();
}
