import { Fragment } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { type Token, Tokens, tokenLines, useGrammars } from '../parts/highlight.js';
import { type Comment, type Comments, isAt, nameOf, placeOf } from './comments.js';
import type { Block, Line } from './patch.js';

const SIGNS = { added: '+', removed: '−', same: ' ' };

interface Props {
  file: string;
  block: Block;
  comments: Comments | undefined;
}

/** Until it comes near the screen, a block is one plain text of its height, which the browser's search still finds. */
export function Lines({ isEager, ...props }: Props & { isEager: boolean }) {
  const box = useRef<HTMLDivElement>(null);
  const [isNear, setNear] = useState(isEager);
  const { heading, lines } = props.block;

  useEffect(() => {
    if (isNear || !box.current) return undefined;

    const observer = new IntersectionObserver(
      (seen) => seen.some((each) => each.isIntersecting) && setNear(true),
      {
        rootMargin: '1200px',
      },
    );
    observer.observe(box.current);
    return () => observer.disconnect();
  }, [isNear]);

  return (
    <div ref={box} class="lines">
      {heading && <p class="hunk">{heading}</p>}
      {isNear ? (
        <Rows {...props} />
      ) : (
        <pre style={{ '--lines': lines.length }}>
          {lines.map(({ kind, code }) => SIGNS[kind] + code).join('\n')}
        </pre>
      )}
    </div>
  );
}

function Rows({ file, block: { lines }, comments }: Props) {
  const grammars = useGrammars();
  const tokens = useMemo(
    () => coloured(lines, (code) => tokenLines(grammars, code, file.split(/[./]/).at(-1) ?? '')),
    [lines, grammars],
  );

  return (
    <>
      {lines.map((line, index) => {
        const place = placeOf(file, line);
        const comment = comments?.all.find((each) => isAt(each, place));
        const numbers = [line.before, line.after].map((number, side) => (
          <span key={side} data-number={number} />
        ));

        return (
          <Fragment key={index}>
            <div class={`line ${line.kind}`}>
              {comments ? (
                <button
                  type="button"
                  class="numbers"
                  tabIndex={index === 0 ? 0 : -1}
                  aria-label={`Comment on ${nameOf(place)}`}
                  onKeyDown={stepWithArrows}
                  onClick={() =>
                    comments.write(place, comment?.text === '' ? undefined : (comment?.text ?? ''))
                  }
                >
                  {numbers}
                </button>
              ) : (
                <span class="numbers">{numbers}</span>
              )}
              <code data-sign={SIGNS[line.kind]}>
                <Tokens tokens={tokens.get(line) ?? []} />
                {line.remark && <span class="chip">{line.remark}</span>}
              </code>
            </div>
            {comments && comment && <CommentBox comment={comment} comments={comments} />}
          </Fragment>
        );
      })}
    </>
  );
}

/** Each side is coloured as the one text that it is, so that a string or a comment may span lines. */
function coloured(lines: readonly Line[], tokenize: (code: string) => Token[][]): Map<Line, Token[]> {
  const tokens = new Map<Line, Token[]>();

  for (const other of ['added', 'removed']) {
    const side = lines.filter(({ kind }) => kind !== other);
    const sideTokens = tokenize(side.map(({ code }) => code).join('\n'));
    for (const [index, line] of side.entries()) tokens.set(line, sideTokens[index] ?? []);
  }
  return tokens;
}

/** Tab stops once in a block, and the arrow keys go from line to line. */
function stepWithArrows(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;

  const buttons = [...document.querySelectorAll<HTMLElement>('button.numbers')];
  buttons[buttons.indexOf(event.target as HTMLElement) + step]?.focus();
  event.preventDefault();
}

function CommentBox({ comment, comments }: { comment: Comment; comments: Comments }) {
  const box = useRef<HTMLDivElement>(null);
  const backToLine = () => box.current?.previousElementSibling?.querySelector('button')?.focus();

  useLayoutEffect(() => {
    const wasAskedFor = box.current?.previousElementSibling?.contains(document.activeElement);
    if (wasAskedFor || comment.text === '') box.current?.querySelector('textarea')?.focus();
  }, []);

  function remove() {
    backToLine();
    comments.write(comment);
  }

  return (
    <div ref={box} class="comment one-line">
      <textarea
        rows={1}
        aria-label={`Your comment on ${nameOf(comment)}`}
        placeholder="Your comment. It is sent with your reply."
        value={comment.text}
        onInput={({ currentTarget }) => comments.write(comment, currentTarget.value)}
        onKeyDown={({ key }) => key === 'Escape' && (comment.text ? backToLine() : remove())}
      />
      <button type="button" class="plain" onClick={remove}>
        Remove
      </button>
    </div>
  );
}
