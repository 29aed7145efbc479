import { existsSync, writeFileSync } from 'node:fs';
import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { locateProject } from '../../project/locate.js';
import { type Define, examples } from '../command.js';
import { report } from '../output.js';
import { jsonOption } from './project.js';

const STARTER = `
agents:
  # A placeholder that hands back its prompt, so that \`formicary run\` works at once. Replace it.
  - id: echo
    command: [node, -e, process.stdin.pipe(process.stdout)]

  # Any program. The prompt takes the place of {prompt}, or else goes to its stdin.
  # - id: cli
  #   skills: [coding]
  #   command: [my-agent, --print, "{prompt}"]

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
  maxRounds: 2

# A program that gets each result as JSON on stdin, and exits 0 to pass it.
# check: [npm, test]
`;

export const define: Define = (command) => {
  examples(command, 'formicary init && formicary run "Say hello"')
    .addOption(jsonOption())
    .action((options: { json?: boolean }) => {
      const { root, settingsFile: file } = locateProject();
      const created = !existsSync(file);

      const schema = relative(root, fileURLToPath(import.meta.resolve('formicary/formicary.schema.json')));
      if (created)
        writeFileSync(file, `# yaml-language-server: $schema=${schema}\n${STARTER}`, { flag: 'wx' });

      const shown = relative(process.cwd(), file);
      report(options, { file, created }, () =>
        created
          ? `Wrote ${shown}. Add your agents there, then try: formicary run "Say hello"`
          : `${shown} exists, and is unchanged.`,
      );
    });
};
