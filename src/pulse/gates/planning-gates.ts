import { criteriaOf } from '../artifacts/criteria.js';
import { Decisions, proseOf } from '../artifacts/decisions.js';
import { EXCLUSIONS, goalsIn, type Statement, statementsUnder } from '../artifacts/direction.js';
import type { Document } from '../artifacts/document.js';
import { idsIn, resolverOf, typeOf } from '../artifacts/ids.js';
import { isFinal, isInForce } from '../artifacts/statuses.js';
import { headingsAbove } from '../markdown/outline.js';
import type { Entry } from '../work/entries.js';
import { writtenStatus } from '../work/written-status.js';
import { type Condition, type GateInput, noTemplateText, type Problem, unless } from './condition.js';

const ANALYSIS_PARTS: Record<string, RegExp> = {
  users: /\busers?\b|for whom|persona|audience|stakeholder|target group|nutzer|zielgruppe|anwender/i,
  problem: /problem|\bpain|ausgangslage/i,
  exclusions: EXCLUSIONS,
  risks: /\brisks?\b|risik/i,
};

const BENEFIT = /benefit|\bvalue\b|\bwhy\b|nutzen\b/i;
const QUALITY = /quality|non-?functional|\bnfrs?\b|qualität|nicht-?funktional/i;
const SIGNIFICANT = /significant|\basrs?\b|architekturrelevant/i;
const OPTIONS = /option|alternativ/i;
const LABEL = /\b[A-Z]{1,7}-\d+(-\d+)*\b/g;

export function analysisGate({ board: { tree } }: GateInput): Condition[] {
  const analyses = tree.all('analysis');
  const [first] = analyses;
  if (!first)
    return [
      {
        name: 'there is a business analysis',
        problems: unless(false, `Write ${tree.pathOf('analysis/BA-<project>.md')}.`),
      },
    ];

  const parts = Object.entries(ANALYSIS_PARTS).map(([part, title]) => ({
    name: `it names the ${part}`,
    problems: unless(
      analyses.some((analysis) => statementsUnder(analysis, title).length),
      `Write a section on the ${part}.`,
      first,
    ),
  }));
  const measurable = unless(goalsIn(tree).some(hasNumber), 'Give at least one goal a number.', first);

  return [...parts, { name: 'success can be measured', problems: measurable }, noTemplateText(analyses)];
}

export function requirementsGate(input: GateInput): Condition[] {
  const { board } = input;
  const features = featuresAt(input);
  const specs = features.flatMap(({ document }) => document ?? []);
  const knownEpic = resolverOf(board.knownIds());
  const each = (problemOf: (spec: Document, entry: Entry) => Problem[]) =>
    features.flatMap((entry) => (entry.document ? problemOf(entry.document, entry) : []));

  const unwritten = features.flatMap(({ id, document }) =>
    unless(document, `${id} has no file. Start one with formicary pulse spec ${id}.`),
  );
  const vague = [...specs, ...board.tree.all('architect-handoff')]
    .flatMap((document) => statementsUnder(document, QUALITY))
    .filter((need) => !hasNumber(need) && !isNone(need));

  return [
    {
      name: 'each feature is written down',
      problems: [...unless(features.length, 'There is no open feature.'), ...unwritten],
    },
    {
      name: 'each has an epic',
      problems: each((spec, entry) =>
        unless(
          typeOf(entry.id) !== 'feature' || knownEpic(board.item(entry).epic ?? ''),
          `${entry.id} names no epic that exists.`,
          spec,
        ),
      ),
    },
    {
      name: 'each has a benefit',
      problems: each((spec) => unless(hasBenefit(spec), `${spec.id} states no benefit.`, spec)),
    },
    {
      name: 'each has acceptance criteria',
      problems: each((spec) =>
        unless(criteriaOf(spec).length, `${spec.id} has no acceptance criteria.`, spec),
      ),
    },
    {
      name: 'quality needs have numbers',
      problems: vague.map(({ text, file, line }) => ({ message: `"${text}" has no number.`, file, line })),
    },
    noTemplateText(specs),
  ];
}

export function architectureGate(input: GateInput): Condition[] {
  const { tree } = input.board;
  const decisions = new Decisions(tree);
  const standing = decisions.all.filter(
    (record) => isInForce(record.status) && !decisions.isSuperseded(record),
  );

  const sources = [
    ...tree.all('architect-handoff'),
    ...featuresAt(input).flatMap(({ document }) => document ?? []),
  ];
  const undecided = sources
    .flatMap((document) => statementsUnder(document, SIGNIFICANT))
    .filter((requirement) => !isNone(requirement))
    .flatMap((requirement) => decisionProblems(requirement, standing, decisions));

  const plans = tree.all('plan');
  const planned = new Set(plans.flatMap((plan) => decisions.citedIn(proseOf(plan))));
  const unplanned = standing.flatMap((record) =>
    unless(planned.has(record), `The plan does not name ${record.id}, ${record.title}.`, plans[0]),
  );

  return [
    { name: 'each significant requirement has a decision with options', problems: undecided },
    {
      name: 'the plan names every accepted decision',
      problems: [
        ...unless(plans.length, `Write ${tree.pathOf('requirements/handoff/plan-context.md')}.`),
        ...unplanned,
      ],
    },
    noTemplateText([...standing, ...plans]),
  ];
}

function decisionProblems(
  { text, file, line }: Statement,
  standing: Document[],
  decisions: Decisions,
): Problem[] {
  const label = text.match(LABEL)?.find((each) => text.startsWith(each) && idsIn(each).length === 0);
  const cited = decisions.citedIn(text);
  const answers = standing.filter(
    (record) =>
      cited.includes(record) ||
      (label &&
        proseOf(record)
          .match(LABEL)
          ?.some((each) => each === label)),
  );

  const [answer] = answers;
  if (!answer)
    return [
      {
        message: `No accepted decision answers "${text}". Name the ADR here, or this line's label there.`,
        file,
        line,
      },
    ];
  return unless(
    answers.some((record) => optionsIn(record) > 1),
    `${answer.id} weighs fewer than two options.`,
    answer,
  );
}

/** A list of options, or a subsection for each. Alternatives stand beside the one that was chosen. */
function optionsIn(record: Document): number {
  const { outline } = record;
  const subsections = outline.headings.filter(({ line, level }) =>
    headingsAbove(outline, line).some(
      (above) => above.level > 1 && above.level < level && OPTIONS.test(above.text),
    ),
  );
  const listed = Math.max(statementsUnder(record, OPTIONS).length, subsections.length);
  return listed + Number(listed > 0 && outline.headings.some(({ text }) => /alternativ/i.test(text)));
}

function featuresAt({ board, entry }: GateInput): Entry[] {
  const open = board.entries.filter((each) => typeOf(each.id) === 'feature' && !isFinal(writtenStatus(each)));
  if (!entry) return open;
  return typeOf(entry.id) === 'epic' ? open.filter((each) => board.item(each).epic === entry.id) : [entry];
}

function hasBenefit(spec: Document): boolean {
  return (
    statementsUnder(spec, BENEFIT).length > 0 ||
    Boolean(spec.field('benefit')?.value) ||
    /\b(so that|damit)\b[^{]*$/im.test(proseOf(spec).replace(/.*\{\{.*/g, ''))
  );
}

function hasNumber({ text }: Statement): boolean {
  return /\d/.test(text.replace(LABEL, ''));
}

function isNone({ text }: Statement): boolean {
  return /^(none|keine|n\/a)\b/i.test(text);
}
