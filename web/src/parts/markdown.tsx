import type { Nodes, Parents } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import { type ComponentChildren, h } from 'preact';
import { useMemo } from 'preact/hooks';
import { Tick } from './badge.js';
import { Highlighted } from './highlight.js';
import { Scroller } from './layout.js';
import { Output } from './output.js';

/** Parsing takes more than linear time on some texts, so a longer one is shown as it is. */
const LONGEST = 30_000;
const DEEPEST = 40;

const TAGS = {
  paragraph: 'p',
  blockquote: 'blockquote',
  emphasis: 'em',
  strong: 'strong',
  delete: 'del',
  tableRow: 'tr',
  tableCell: 'td',
} as const;

/** Built from the syntax tree, so HTML in the text stays text. A picture is a link, and is never loaded. */
export function Markdown({ text, label = 'Text' }: { text: string; label?: string }) {
  const content = useMemo(() => {
    if (text.length > LONGEST) return <Output value={text} label={label} />;
    return render(fromMarkdown(text, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }), text, 0);
  }, [text]);

  return <div class="markdown">{content}</div>;
}

function render(node: Nodes, source: string, depth: number): ComponentChildren {
  const asWritten = () => source.slice(node.position?.start.offset, node.position?.end.offset);
  const inside = ({ children }: Parents) => children.map((child) => render(child, source, depth + 1));
  if (depth > DEEPEST) return asWritten();

  switch (node.type) {
    case 'root':
      return inside(node);
    case 'text':
      return node.value;
    case 'break':
      return <br />;
    case 'thematicBreak':
      return <hr />;
    case 'inlineCode':
      return <code>{node.value}</code>;
    // The page's own headings are its outline, and a text's must not break into it.
    case 'heading':
      return <p class={`heading level-${node.depth}`}>{inside(node)}</p>;
    case 'code':
      return (
        <Scroller label="Code">
          <pre>
            <Highlighted code={node.value} language={node.lang ?? ''} />
          </pre>
        </Scroller>
      );
    case 'list':
      return node.ordered ? <ol start={node.start ?? 1}>{inside(node)}</ol> : <ul>{inside(node)}</ul>;
    case 'listItem':
      if (typeof node.checked !== 'boolean') return <li>{inside(node)}</li>;
      return (
        <li class="judgement">
          <Tick ok={node.checked || undefined} />
          <span class="unseen">{node.checked ? 'Done: ' : 'Open: '}</span>
          <div>{inside(node)}</div>
        </li>
      );
    case 'table':
      return (
        <Scroller label="Table">
          <table>
            <tbody>{inside(node)}</tbody>
          </table>
        </Scroller>
      );
    case 'link':
      return linkTo(node.url, node.children.length > 0 ? inside(node) : node.url);
    case 'image':
      return linkTo(node.url, `Picture: ${node.alt || node.url}`);
    default:
      if (node.type in TAGS) return h(TAGS[node.type as keyof typeof TAGS], null, inside(node as Parents));
      return <span class="prose">{asWritten()}</span>;
  }
}

function linkTo(url: string, words: ComponentChildren) {
  if (!/^(https?:\/\/|mailto:)/i.test(url)) return <span title={url}>{words}</span>;

  return (
    <a href={url} title={url} target="_blank" rel="noreferrer">
      {words}
    </a>
  );
}
