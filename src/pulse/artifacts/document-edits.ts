import { metadataOf, writeField } from '../markdown/fields.js';
import { yamlText } from '../markdown/front-matter.js';
import { literal } from '../markdown/inline.js';
import { outlineOf } from '../markdown/outline.js';
import { spliced } from '../markdown/splice.js';
import { inCaseOf } from './statuses.js';

/** Changes the first of `keys` that a file's metadata has, or else adds the first. */
export function withField(text: string, keys: readonly string[], value: string): string {
  const outline = outlineOf(text);
  const { fields } = metadataOf(text, outline);
  const [key = ''] = keys;

  const field = keys.map((wanted) => fields.find((each) => each.key === wanted)).find(Boolean);
  if (field)
    return spliced(text, [writeField(text, field, key === 'status' ? inCaseOf(field.value, value) : value)]);

  const title = outline.prose.find(({ number }) => number === outline.headings[0]?.line);
  if (key === 'title' && title) {
    const label = /^(#+\s+)?(\S+[.:]\s+)?/.exec(title.text)?.[0] ?? '';
    return spliced(text, [
      { start: title.start + label.length, end: title.start + title.text.length, text: literal(value) },
    ]);
  }

  const lastKey = outline.frontMatter.at(-1);
  const after =
    lastKey ??
    outline.prose.find(({ number, text }) => number >= (title?.number ?? 0) && /^(#|=)/.test(text));
  const at = after ? after.start + after.text.length : text.length;
  const added = lastKey ? `\n${key}: ${yamlText(value)}` : `\n\n**${inCaseOf('', key)}:** ${literal(value)}`;
  return spliced(text, [{ start: at, end: at, text: added }]);
}
