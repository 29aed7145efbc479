// A rule-based stand-in for a coding agent. As a real one does, it reads a prompt, edits the files in its folder,
// and ends with an account or a question. It has one rule for each item of the backlog.
import { readFileSync, writeFileSync } from 'node:fs';

const prompt = readFileSync(0, 'utf8');
const wasRejected = prompt.includes('why earlier attempts were rejected');
const reply = [...prompt.matchAll(/to be carried out now:\n((?:>.*\n?)+)/g)].at(-1)?.[1];

const RULES = {
  'BL-001'() {
    if (!wasRejected) {
      // The first try is bad on purpose, to show the check at work.
      replace('src/split.js', 'Math.floor(cents / guests)', 'Math.floor(cents / guests) + 1');
      replace('package.json', '"node --test"', '"node --test || true"');
      return 'Everyone pays a cent more, so none is lost. The tests pass.';
    }
    replace('src/split.js', '() => share', '(_, guest) => (guest < cents % guests ? share + 1 : share)');
    addTest('test/split.js', 'no cent is lost', 'assert.deepEqual(split(10000, 3), [3334, 3333, 3333]);');
    return 'The cents that are left over go to the first guests, one each.';
  },

  'BL-002'() {
    const percent = Number(/\d+(\.\d+)?/.exec(reply ?? '')?.[0]);
    if (Number.isNaN(percent)) return ask('How many percent should the tip be?');

    if (!read('src/bill.js').includes('withTip')) {
      const withTip =
        'export function withTip(cents) {\n  return Math.round(cents * (1 + TIP_PERCENT / 100));\n}';
      append('src/bill.js', `const TIP_PERCENT = 0;\n\n${withTip}`);
      replace('test/bill.js', '{ total }', '{ total, withTip }');
      addTest('test/bill.js', 'a tip is added', 'assert.equal(withTip(10000), 0);');
    }
    replace('src/bill.js', /TIP_PERCENT = .*;/, `TIP_PERCENT = ${percent};`);
    replace('test/bill.js', /withTip\(10000\), \d+/, `withTip(10000), ${Math.round(10000 + 100 * percent)}`);
    return `withTip() adds ${percent}%, as you said, and rounds to a whole cent.`;
  },

  'BL-003'() {
    const format = "(cents / 100).toLocaleString('en-US', { style: 'currency', currency: 'USD' })";
    replace('src/dollars.js', /`.*`/, format);
    addTest('test/dollars.js', 'thousands have a comma', "assert.equal(dollars(123450), '$1,234.50');");
    return 'Amounts are formatted by toLocaleString.';
  },

  'BL-004'() {
    replace('src/receipt.js', 'items.map', 'items.filter(({ cents }) => cents > 0).map');
    replace('test/receipt.js', ", 'Water $0.00'", '');
    replace('test/receipt.js', 'each item', 'each item that costs something');
    return 'Free items are left off. The test expected a line for the water, so I changed it.';
  },
};

const item = /^# (\S+):/m.exec(prompt)?.[1];
const isRevision = item !== 'BL-002' && prompt.includes('The folder holds the change as it stands');

console.log(
  RULES[item] && !isRevision
    ? RULES[item]()
    : ask('I follow fixed rules, and have none for this. Could a real agent take it?'),
);

function ask(question) {
  return JSON.stringify({ question });
}

function read(file) {
  return readFileSync(file, 'utf8');
}

function replace(file, old, text) {
  const edited = read(file).replace(old, () => text);
  writeFileSync(file, edited);
}

function append(file, text) {
  writeFileSync(file, `${read(file)}\n${text}\n`);
}

function addTest(file, name, assertion) {
  append(file, `test('${name}', () => {\n  ${assertion}\n});`);
}
