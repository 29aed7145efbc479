import { useMemo, useState } from 'preact/hooks';
import type { ItemReview } from '../../../src/app/work/shapes.js';
import { Icon } from '../parts/icon.js';
import { counted } from '../parts/words.js';
import type { Comments } from './comments.js';
import { Lines } from './lines.js';
import { changeOf, type FileChange } from './patch.js';

type File = ItemReview['diff'][number] & FileChange & { isEager: boolean };

/** About this many lines are drawn at once, and the rest as they come near the screen. */
const EAGER_LINES = 200;
/** With more files than this, a list of them leads the diff. */
const FEW_FILES = 3;

interface Props {
  item: ItemReview;
  /** Missing for someone who may not reply. */
  comments: Comments | undefined;
}

export function Changes({ item: { diff, diffSinceReview }, comments }: Props) {
  const [isRecent, setRecent] = useState(false);
  const shown = (isRecent && diffSinceReview) || diff;
  const files = useMemo(() => filesOf(shown), [shown]);
  if (diff.length === 0) return null;

  const sum = (side: 'added' | 'removed') => files.reduce((total, file) => total + file[side], 0);

  return (
    <section class="stack changes" aria-label="Changes">
      <header class="row">
        <h2>{counted(files.length, 'file')} changed</h2>
        <Size added={sum('added')} removed={sum('removed')} />
        {comments && <small>Press a line's number to comment on it.</small>}
        {diffSinceReview && (
          <label class="choice push">
            <input type="checkbox" checked={isRecent} onChange={() => setRecent(!isRecent)} /> Only since the
            last review
          </label>
        )}
      </header>

      {files.length > FEW_FILES && <FileList files={files} />}
      {files.map((file, index) => (
        <FileCard key={`${isRecent} ${file.file}`} anchor={`file-${index}`} file={file} comments={comments} />
      ))}
    </section>
  );
}

/** Source comes before what is generated. */
function filesOf(diff: ItemReview['diff']): File[] {
  let lines = 0;

  return diff
    .toSorted((a, b) => Number(a.isGenerated) - Number(b.isGenerated))
    .map((file) => {
      const change = changeOf(file.patch);
      const isEager = lines < EAGER_LINES;

      lines += change.blocks.reduce((total, block) => total + block.lines.length, 0);
      return { ...file, ...change, isEager };
    });
}

function Size({ added, removed }: Pick<FileChange, 'added' | 'removed'>) {
  return (
    <code class="size">
      <span class="good">+{added}</span> <span class="bad">−{removed}</span>
    </code>
  );
}

function FileList({ files }: { files: readonly File[] }) {
  const [isOpen, setOpen] = useState(false);

  function goTo(index: number) {
    const card = document.getElementById(`file-${index}`);
    card?.scrollIntoView();
    card?.querySelector('summary')?.focus({ preventScroll: true });
  }

  return (
    <details class="more" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>Go to a file</summary>
      <ul>
        {isOpen &&
          files.map((file, index) => (
            <li key={file.file} class="row">
              <button type="button" class="link path" onClick={() => goTo(index)}>
                <code>{file.file}</code>
              </button>
              <Size {...file} />
            </li>
          ))}
      </ul>
    </details>
  );
}

function FileCard({ anchor, file, comments }: { anchor: string; file: File; comments: Props['comments'] }) {
  const { file: name, blocks, notes, isGenerated, isEager } = file;
  const [isOpen, setOpen] = useState(!isGenerated);

  return (
    <details
      id={anchor}
      class="card folding file"
      open={isOpen}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    >
      <summary>
        <Icon name="next" />
        <code class="name">{name}</code>
        {[...notes, ...(isGenerated ? ['generated'] : [])].map((note) => (
          <span key={note} class="chip">
            {note}
          </span>
        ))}
        <span class="push">
          <Size {...file} />
        </span>
      </summary>
      {isOpen &&
        blocks.map((block, index) => (
          <Lines key={index} file={name} block={block} isEager={isEager && index === 0} comments={comments} />
        ))}
    </details>
  );
}
