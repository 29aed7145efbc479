import { commands as groups } from '../../../src/cli/commands.js';
import { code, fenced, page, prose, table } from './markdown.js';

const INTRODUCTION = `This is what \`formicary <command> --help\` prints. Results go to stdout and all else to stderr. Exit 0 is
success, 1 a negative answer (a check failed, an item is stuck, a claim was lost), 2 wrong use or bad input, and 130 Ctrl-C.`;

/** What a command's help adds below its flags, in paragraphs. */
function additionsOf(command) {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  return help.slice(command.helpInformation().length).trim().split(/\n\n+/);
}

const isExample = (paragraph) => paragraph.startsWith('Example:\n');

export function examplesOf(command) {
  return additionsOf(command).find(isExample)?.replace('Example:\n', '').replace(/^ {2}/gm, '');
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

  const notes = additionsOf(command).filter((paragraph) => !isExample(paragraph));

  return [
    `### ${words.join(' ')}`,
    `${code(['formicary', ...words, command.usage()].join(' '))}: ${prose(command.description())}.`,
    table(['Argument or flag', 'Meaning'], rows),
    notes.length > 0 && fenced('text', notes.join('\n\n')),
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
