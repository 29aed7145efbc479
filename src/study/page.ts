import { html, raw } from 'hono/html';
import type { ArmResult } from './results.js';
import type { StudyReport } from './study.js';
import { summaryOf, type Table, tablesOf } from './wording.js';

const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', '#888888'];
const PLOT = { left: 40, top: 10, width: 660, height: 260 };

const STYLE = `
  :root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
  body { max-width: 48rem; margin: 2rem auto; padding: 0 1rem }
  table { width: 100%; margin: 1.5rem 0; border-collapse: collapse; table-layout: fixed; font-variant-numeric: tabular-nums }
  th, td { padding: .25rem .5rem .25rem 0; border-bottom: 1px solid #8884; text-align: left }
  svg text { fill: currentColor; font-size: 12px }
  figure { margin: 0 } figcaption span { display: inline-block; margin-right: 1rem } pre { overflow: auto }`;

/** One page that needs no script and no network. */
export function pageOf(report: StudyReport): string {
  const { arms, ...inputs } = report;
  const tables = tablesOf(report);

  return String(html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Trails study</title>
<style>${raw(STYLE)}</style>
<h1>Trails study</h1>
${summaryOf(report).map((line) => html`<p>${line}</p>`)}
<h2>Learning curves</h2>
<p>${tables[0]?.header[0]}, in each tenth of the tasks.</p>
${chartOf(arms, report.workload.tasks)}
<h2>Figures</h2>
${tables.map(tableOf)}
<h2>Inputs</h2>
<pre>${JSON.stringify(inputs, null, 2)}</pre>
</html>
`);
}

function chartOf(arms: readonly ArmResult[], tasks: number) {
  const x = (count: number) => (PLOT.left + (PLOT.width * count) / tasks).toFixed(1);
  const y = (percent: number) => (PLOT.top + PLOT.height * (1 - percent / 100)).toFixed(1);
  const colourOf = (index: number) => COLOURS[index % COLOURS.length];

  const grid = [0, 25, 50, 75, 100].map(
    (level) => html`<path d="M${x(0)} ${y(level)}H${x(tasks)}" stroke="#8884"/>
<text x="${PLOT.left - 8}" y="${y(level)}" dy="4" text-anchor="end">${level}</text>`,
  );
  const ticks = arms[0]?.curve.map(
    (point) =>
      html`<text x="${x(point.tasks)}" y="${y(0)}" dy="18" text-anchor="middle">${point.tasks}</text>`,
  );
  const lines = arms.map(({ name, curve }, index) => {
    const points = curve.flatMap(({ tasks, value }) => (value === null ? [] : `${x(tasks)},${y(value)}`));
    return html`<polyline points="${points.join(' ')}" fill="none" stroke="${colourOf(index)}" stroke-width="2"><title>${name}</title></polyline>`;
  });
  const legend = arms.map(
    ({ name }, index) => html`<span><b style="color: ${colourOf(index)}">━</b> ${name}</span>`,
  );

  return html`<figure><svg viewBox="0 0 720 300" role="img" aria-label="Learning curves">${grid}${ticks}${lines}</svg>
<figcaption>${legend}</figcaption></figure>`;
}

function tableOf({ header, rows }: Table) {
  const body = rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>\n`);
  return html`<table><tr>${header.map((cell) => html`<th>${cell}</th>`)}</tr>\n${body}</table>\n`;
}
