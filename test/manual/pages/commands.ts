import { commands as groups } from '../../../src/cli/commands.js';
import { code, fenced, page, prose, table } from './markdown.js';

const INTRODUCTION = `This is what \`formicary <command> --help\` prints. Results go to stdout and all else to stderr. Exit 0 is
success, 1 a negative answer (a check failed, an item is stuck, a claim was lost), 2 wrong use or bad input, and 130 Ctrl-C.`;

export function examplesOf(command) {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  return help.split('Example:\n')[1]?.replace(/^ {2}/gm, '').trimEnd();
}

function section({ words, command }) {
  const help = command.createHelp();
  const rows = [
    ...help
      .visibleArguments(command)
      .map((each) => [code(each.name()), prose(help.argumentDescription(each))]),
    ...command.options
      .filter(({ hidden }) => !hidden)
      .map((each) => [code(each.flags), prose(help.optionDescription(each))]),
  ];

  return [
    `### ${words.join(' ')}`,
    `${code(['formicary', ...words, command.usage()].join(' '))}: ${prose(command.description())}.`,
    table(['Argument or flag', 'Meaning'], rows),
    fenced('sh', examplesOf(command)),
  ];
}

export function commandsPage(commands) {
  const sections = Object.entries(groups).map(([heading, group]) => [
    `## ${heading}`,
    commands.filter(({ words }) => words[0] in group).map(section),
  ]);
  return page('# Commands', INTRODUCTION, sections);
}
