import { oneLine } from './packages.js';

/** From least to most in need of a look. */
export const RISKS = ['permissive', 'weak copyleft', 'strong copyleft', 'restricted', 'unknown'];

const isRiskier = (risk, than) => RISKS.indexOf(risk) > RISKS.indexOf(than);

const LABELS = [
  ['restricted', /^(UNLICENSED|BUSL|Elastic|FSL|PolyForm|CC-BY-N[CD])/i],
  ['strong copyleft', /^(A?GPL|SSPL|EUPL|OSL|CC-BY-SA)/i],
  ['weak copyleft', /^(LGPL|MPL|EPL|CDDL)/i],
  ['permissive', /^(MIT|ISC|0?BSD|Apache|Unlicense|CC0|CC-BY|BlueOak|Zlib|Python|WTFPL|AFL|Artistic|BSL)\b/i],
];

const TEXTS = [
  ['AGPL', /GNU Affero General Public License/i],
  ['LGPL', /GNU (Lesser|Library) General Public License/i],
  ['GPL', /GNU General Public License/i],
  ['SSPL', /Server Side Public License/i],
  ['BUSL', /Business Source License/i],
  ['Elastic', /Elastic License/i],
  ['MPL', /Mozilla Public License/i],
  ['EPL', /Eclipse Public License/i],
  ['Apache', /Apache License/i],
  ['MIT', /Permission is hereby granted, free of charge/i],
  ['ISC', /Permission to use, copy, modify, and(\/or)? distribute/i],
  ['BSD', /Redistribution and use in source and binary forms/i],
  ['BlueOak', /Blue Oak Model License/i],
  ['Unlicense', /free and unencumbered software released into the public domain/i],
];

/** The risk of an SPDX expression: the best of an OR, the worst of an AND. */
export function riskOf(expression) {
  // An innermost bracket stands for whichever of its licences decides it.
  const bracket = /\(([^()]*)\)/;
  let flat = expression;
  while (bracket.test(flat)) flat = flat.replace(bracket, (_, inner) => decisiveIn(inner));

  return riskOfOne(decisiveIn(flat));
}

function decisiveIn(expression) {
  const byRisk = (a, b) => RISKS.indexOf(riskOfOne(a)) - RISKS.indexOf(riskOfOne(b));
  const choices = expression.split(/ OR /i).map((choice) => choice.split(/ AND /i).sort(byRisk).at(-1));
  return choices.sort(byRisk)[0];
}

function riskOfOne(licence) {
  return LABELS.find(([, pattern]) => pattern.test(licence.trim()))?.[0] ?? 'unknown';
}

/** What the package says of itself: in its package.json, or in the lockfile if it is not installed. */
export async function readLabel(read, { path, license }) {
  const manifest = await read.json(`${path}/package.json`);
  const labels = [manifest?.license ?? manifest?.licenses ?? license ?? []].flat();
  const licence =
    oneLine(labels.map((label) => label?.type ?? label).join(' OR ')).slice(0, 200) || 'none given';

  return { licence, risk: riskOf(licence), source: manifest ? 'package.json' : 'not installed' };
}

/** The licence that the package's licence file opens with. Those further down cover bundled code. */
export async function readText(read, { path }) {
  const file = (await read.list(path)).find(
    ({ name, isFolder }) => !isFolder && /^(licen[cs]e|copying)/i.test(name),
  );
  const text = file ? (await read.text(`${path}/${file.name}`)).replace(/\s+/g, ' ') : '';

  const [first] = TEXTS.map(([licence, phrase]) => ({ licence, at: text.search(phrase) }))
    .filter(({ at }) => at >= 0)
    .sort((a, b) => a.at - b.at);
  const licence = first?.licence ?? 'not recognised';

  return { licence, risk: riskOf(licence), source: file?.name };
}

/** Whether a licence file says more than `finding` does. A label that offers a choice stands. */
export function overrules(text, finding) {
  if (text.risk === 'unknown') return false;
  return finding.risk === 'unknown' || (isRiskier(text.risk, finding.risk) && !/ OR /i.test(finding.licence));
}
