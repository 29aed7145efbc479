import type { RootContent } from 'hast';
import { useEffect, useMemo, useState } from 'preact/hooks';

type Grammars = typeof import('./grammars.js')['grammars'];

/** A run of code of one kind, such as `hljs-keyword`. */
export interface Token {
  text: string;
  kind?: string;
}

/** Minified code takes long to colour, and nobody reads it. */
const LONGEST = 60_000;

let loaded: Grammars | undefined;

/** The grammars are larger than the rest of the page, so code shows plain until they have come. */
export function useGrammars(): Grammars | undefined {
  const [grammars, setGrammars] = useState(() => loaded);

  useEffect(() => {
    import('./grammars.js').then(
      (module) => {
        loaded = module.grammars;
        setGrammars(loaded);
      },
      () => undefined,
    );
  }, []);

  return grammars;
}

/** The tokens of each line. `language` is a name or a file's ending. */
export function tokenLines(grammars: Grammars | undefined, code: string, language: string): Token[][] {
  const isKnown = code.length <= LONGEST && grammars?.registered(language);
  const tokens =
    grammars && isKnown ? flattened(grammars.highlight(language, code).children) : [{ text: code }];
  const lines: Token[][] = [[]];

  for (const { text, kind } of tokens) {
    for (const [index, part] of text.split('\n').entries()) {
      if (index > 0) lines.push([]);
      if (part) lines.at(-1)?.push({ text: part, kind });
    }
  }
  return lines;
}

function flattened(nodes: readonly RootContent[], kind?: string): Token[] {
  return nodes.flatMap((node) => {
    if (node.type === 'element')
      return flattened(node.children, String(node.properties.className).split(',')[0]);
    return node.type === 'text' ? [{ text: node.value, kind }] : [];
  });
}

export function Tokens({ tokens }: { tokens: readonly Token[] }) {
  return (
    <>
      {tokens.map(({ text, kind }, index) =>
        kind ? (
          <span key={index} class={kind}>
            {text}
          </span>
        ) : (
          text
        ),
      )}
    </>
  );
}

export function Highlighted({ code, language }: { code: string; language: string }) {
  const grammars = useGrammars();
  const lines = useMemo(() => tokenLines(grammars, code, language), [grammars, code, language]);

  return <Tokens tokens={lines.flatMap((line) => [...line, { text: '\n' }]).slice(0, -1)} />;
}
