export const code = (text) => `\`${text}\``;

/** Prose from the source, on one line, with nothing left that Markdown would take for a tag. */
export const prose = (text = '') =>
  text.replace(/\s+/g, ' ').replace(/(`[^`]*`)|</g, (_match, inCode) => inCode ?? '\\<');

export function table(header, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return rows.length > 0 && [line(header), `|${'---|'.repeat(header.length)}`, ...rows.map(line)].join('\n');
}

export const fenced = (language, text) => `\`\`\`${language}\n${text}\n\`\`\``;

export const page = (...parts) =>
  `<!-- Generated: run \`npm run reference\`. -->\n\n${parts.flat(Infinity).filter(Boolean).join('\n\n')}\n`;
