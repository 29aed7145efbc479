import ts from 'typescript';
import { shortened } from '../../../src/base/phrases.js';
import { code, page, prose, table } from './markdown.js';

const INTRODUCTION = `What each entry of the package exports, from its type declarations. A user's mistake is thrown as a \`FormicaryError\`
with a \`code\` and a remedy. An expected outcome, such as a lost claim, is returned.`;

/** A longer type says more in an editor than in a table. */
const MAX_TYPE = 200;

/** `entries` maps an import path to its declaration file. */
export function apiPage(entries) {
  const program = ts.createProgram(Object.values(entries), {
    module: ts.ModuleKind.NodeNext,
    target: ts.ScriptTarget.ES2023,
    strict: true,
    types: [],
  });
  const checker = program.getTypeChecker();
  const described = new Set();

  const commentOf = (symbol) => prose(ts.displayPartsToString(symbol.getDocumentationComment(checker)));
  const spelled = (type) => {
    const text = checker.typeToString(
      type,
      undefined,
      ts.TypeFormatFlags.UseAliasDefinedOutsideCurrentScope | ts.TypeFormatFlags.InTypeAlias,
    );
    return shortened(text.replace(/(\?: [^;]*?) \| undefined/g, '$1'), MAX_TYPE);
  };

  function memberRow(member) {
    const isOptional = member.flags & ts.SymbolFlags.Optional;
    const type = spelled(checker.getTypeOfSymbol(member)).replace(/ \| undefined$/, isOptional ? '' : '$&');
    return [code(`${member.name}${isOptional ? '?' : ''}`), code(type), commentOf(member)];
  }

  function shapeOf(symbol) {
    if (!(symbol.flags & ts.SymbolFlags.Type)) return code(spelled(checker.getTypeOfSymbol(symbol)));

    const type = checker.getDeclaredTypeOfSymbol(symbol);
    if (!(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection))) return code(spelled(type));

    const members = type
      .getProperties()
      .filter(({ name, declarations }) => !/^(#|__@)/.test(name) && !declarations?.some(isBuiltIn));
    return table(['Member', 'Type', 'Meaning'], members.map(memberRow));
  }

  function isBuiltIn(declaration) {
    return program.isSourceFileDefaultLibrary(declaration.getSourceFile());
  }

  function section(exported) {
    const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
    if (described.has(symbol)) return [];

    described.add(symbol);
    return [`### ${exported.name}`, commentOf(symbol), shapeOf(symbol)];
  }

  const sections = Object.entries(entries).map(([path, file]) => {
    const exports = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)));
    const named = exports.map((each) => [each.name, section(each)]);
    const repeated = named.filter(([, parts]) => parts.length === 0).map(([name]) => code(name));

    return [
      `## ${path}`,
      repeated.length > 0 && `As above: ${repeated.join(', ')}.`,
      named.map(([, parts]) => parts),
    ];
  });
  return page('# Library', INTRODUCTION, sections);
}

/** A page's names and meanings, in no order and without its types. */
export function outlineOf(text) {
  const lines = text.split('\n').filter((line) => !/^`.*`$/.test(line));
  return lines
    .map((line) => line.split(' | ').toSpliced(1, 1).join(' | '))
    .sort()
    .join('\n');
}
