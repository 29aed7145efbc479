import { stringify } from 'yaml';
import type { Proposal } from '../../agents/presets/preset.js';
import { presets } from '../../agents/presets/presets.js';
import { isInstalled } from '../../agents/program.js';
import { PRESET_NAMES, type PresetName } from '../../agents/settings.js';
import { hosts } from '../../hosts/hosts.js';
import type { Toolchain } from './toolchain.js';

/** A coding host that could be an agent, with the permissions that it would get. */
export interface Offer extends Proposal {
  preset: PresetName;
  title: string;
}

/** The hosts on the PATH. None is started. */
export function offersIn(root: string, toolchain: Toolchain | undefined): Offer[] {
  return PRESET_NAMES.map((preset) => ({
    preset,
    title: hosts[preset].title,
    ...presets[preset].propose(toolchain?.test),
  })).filter(({ run: [program = ''] }) => isInstalled(program, root));
}

/** As an entry of `agents:`. */
export function entryText({ preset, title, permits, caution, run, review }: Offer): string {
  const prices = presets[preset].reportsCost
    ? []
    : [
        '      # It reports tokens and no cost. --max-usd needs what you pay for them:',
        '      # usdPerMillionTokens: { input: , cachedInput: , output: }',
      ];

  return [
    `  # ${title} may ${permits}. As a reviewer it may only read.`,
    ...(caution ? [`  # ${caution}`] : []),
    `  - id: ${run[0]}`,
    '    skills: [coding]',
    '    command:',
    `      preset: ${preset}`,
    `      run: ${listText(run)}`,
    `      review: ${listText(review)}`,
    ...prices,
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
    ['policy:', '  quorum:', ...quorum, '  maxRounds: 2'],
    ['# A result passes only if this exits 0.', check],
    toolchain?.setup ? ['work:', '  # Prepares each new worktree.', `  setup: ${toolchain.setup}`] : [],
  ];
  return `\n${sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}

function listText(words: readonly string[]): string {
  return stringify(words, { collectionStyle: 'flow', flowCollectionPadding: false, lineWidth: 0 }).trim();
}
