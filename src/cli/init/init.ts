import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { locateProject } from '../../system/locate.js';
import { type Define, examples, jsonOption } from '../command.js';
import { consents } from '../consent.js';
import { note, report } from '../output.js';
import { entryText, isIn, type Offer, offersIn, settingsText } from './offers.js';
import { toolchainOf } from './toolchain.js';

const STARTER = `
agents:
  # A placeholder that hands back its prompt, so that \`formicary run\` works at once. Replace it.
  - id: echo
    command: [node, -e, process.stdin.pipe(process.stdout)]

  # Any program. The prompt takes the place of {prompt}, or else goes to its stdin.
  # - id: cli
  #   skills: [coding]
  #   command: [my-agent, --print, "{prompt}"]

  # A coding agent that speaks the Agent Client Protocol.
  # - id: opencode
  #   skills: [coding]
  #   acp: [opencode, acp]

  # Any A2A agent.
  # - id: remote
  #   a2a: http://127.0.0.1:4100

  # A model behind an OpenAI-compatible or Anthropic endpoint. It also bids, argues, votes and reviews.
  # - id: model
  #   skills: [coding, writing]
  #   model:
  #     api: openai
  #     url: http://127.0.0.1:11434/v1
  #     name: my-model

policy:
  quorum:
    # With an agent that reviews: majority, unanimous or weighted. Or human_in_the_loop.
    default: none

# A program that gets each result as JSON on stdin, and exits 0 to pass it.
# check: [npm, test]
`;

interface Options {
  yes?: boolean;
  json?: boolean;
}

export const define: Define = (command) => {
  examples(command, 'formicary init', 'formicary init --yes')
    .option('-y, --yes', 'add each coding agent that is found, with the proposed permissions, without asking')
    .addOption(jsonOption())
    .action(async (options: Options) => {
      const { root, settingsFile: file } = locateProject();
      const shown = relative(process.cwd(), file);
      const schema = relative(root, fileURLToPath(import.meta.resolve('formicary/formicary.schema.json')));
      const header = `# yaml-language-server: $schema=${schema}\n`;

      const before = existsSync(file) ? readFileSync(file, 'utf8') : undefined;
      const isOurs = before === undefined || before === header + STARTER;
      const toolchain = toolchainOf(root);
      const offers = offersIn(root, toolchain).filter((offer) => !isIn(before ?? '', offer));
      const chosen = isOurs ? await choose(offers, options) : [];

      const text = header + (chosen.length > 0 ? settingsText(chosen, toolchain) : STARTER);
      const created = isOurs && text !== before;
      if (created) writeFileSync(file, text, { flag: before === undefined ? 'wx' : 'w' });

      const agents = chosen.map(({ name }) => name);
      report(options, { file, created, agents }, () =>
        created
          ? `Wrote ${shown}. ${nextStep(chosen, toolchain !== undefined)}`
          : `${shown} exists, and is unchanged.`,
      );

      if (!isOurs && offers.length > 0)
        note(`\nThese could go under its \`agents:\`\n\n${offers.map(entryText).join('\n\n')}`);
      if (isOurs && offers.length > 0 && chosen.length === 0)
        note('No coding agent was added. With --yes, all of the above are.');
    });
};

/** Each host's permissions are shown before it is added, with --yes too. */
async function choose(offers: readonly Offer[], { yes, json }: Options): Promise<Offer[]> {
  const chosen: Offer[] = [];

  for (const offer of offers) {
    note(
      `Found ${offer.title}. It would be paid through your own account, and run like this:\n\n${entryText(offer)}\n`,
    );
    if (yes || (!json && (await consents(`Add ${offer.title} as an agent?`)))) chosen.push(offer);
  }
  return chosen;
}

function nextStep(chosen: readonly Offer[], hasCheck: boolean): string {
  if (chosen.length === 0) return 'Add your agents there, then try: formicary run "Say hello"';

  const check = hasCheck ? '' : 'No test command was found: set `check` there. ';
  return `${check}Now hand over a task:\n\n  formicary work --task "Say what should change" --max-usd 5`;
}
