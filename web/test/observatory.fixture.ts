import { once } from 'node:events';
import { createInterface } from 'node:readline';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import { createClient } from '../../dist/client.js';
import { formicary } from '../../test/support/command.js';
import { temporaryFolder } from '../../test/support/folders.js';
import { startScriptedAgents } from './scripted-agents.fixture.js';

const PATIENCE_MS = 90_000;
/** A folder for a picture of each view that axe looks at. */
const { SCREENSHOTS } = process.env;
const NO_HURRY = { bid: 100_000, negotiate: 100_000, execute: 100_000, review: 100_000 };

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM_PATH ?? '/usr/bin/chromium' });
afterAll(() => browser.close());

/** The built server on `folder`, or on a project of its own with scripted agents, and a page that has followed its sign-in link. */
export async function openObservatory({
  folder,
  files = {},
  words = '',
  withAgents = !folder,
  pulse = {},
} = {}) {
  const agents = withAgents ? await startScriptedAgents({ words }) : undefined;
  onTestFinished(() => agents?.close());

  const settings = {
    agents: agents?.settings ?? [],
    policy: { quorum: { overrides: { payment: 'human_in_the_loop' } }, timeoutsMs: NO_HURRY },
    trails: { hints: { withhold: 0 } },
    server: { drainSeconds: 0, logLevel: 'silent' },
    pulse,
  };
  const cwd = folder ?? temporaryFolder({ ...files, 'formicary.yaml': JSON.stringify(settings) });
  const env = { HOME: temporaryFolder() };
  const run = (...args) => formicary(args, { cwd, env });

  let server = await serve(run, '0');
  const { url, token, link } = server;
  onTestFinished(() => server.stop());

  const page = await openPage();
  await page.goto(link);
  await page.getByRole('link', { name: 'Deliberations' }).click();
  await page.getByText('Live', { exact: true }).waitFor();

  return {
    page,
    url,
    cwd,
    run,
    agents,
    api: createClient({ url, token }),
    /** A fresh load, so that nothing of the view before can satisfy an assertion. */
    async visit(place) {
      await page.goto(`${url}/#/${place}`);
      await page.reload();
      await page.getByText('Live', { exact: true }).waitFor();
    },
    stopServer: () => server.stop(),
    async startServer() {
      server = await serve(run, new URL(url).port);
    },
  };
}

async function serve(run, port) {
  const process = run('serve', '--json', '--port', port);
  const failure = process.then(({ stderr }) => Promise.reject(new Error(`The server ended: ${stderr}`)));
  const [line] = await Promise.race([once(createInterface(process.stdout), 'line'), failure]);

  return {
    ...JSON.parse(line),
    async stop() {
      process.kill();
      await process;
    },
  };
}

/** In every test, an uncaught error, a breach of the page's security policy or a call elsewhere is a failure. */
export async function openPage() {
  const context = await browser.newContext({
    viewport: { width: 1440, height: 900 },
    reducedMotion: 'reduce',
  });
  const page = await context.newPage();
  const faults = [];

  page.setDefaultTimeout(PATIENCE_MS);
  page.on('pageerror', (error) => faults.push(error.message));
  page.on(
    'console',
    (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()),
  );
  page.on(
    'request',
    (request) => /^(blob:)?http:\/\/127\.0\.0\.1:/.test(request.url()) || faults.push(request.url()),
  );

  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return page;
}

/** The text of what a locator finds, read again until the assertion on it holds. */
export function textOf(locator) {
  return expect.poll(async () => (await locator.allInnerTexts()).join(' | ').replace(/\s+/g, ' '), {
    timeout: PATIENCE_MS,
  });
}

export const region = (page, name) => page.getByRole('region', { name });
export const press = (scope, name) => scope.getByRole('button', { name, exact: true }).click();

/** Presses Tab until the focus is there. */
export async function tabTo(page, locator) {
  const hasFocus = async () => (await locator.and(page.locator(':focus')).count()) === 1;

  await locator.waitFor();
  for (let presses = 0; presses < 40 && !(await hasFocus()); presses += 1) await page.keyboard.press('Tab');
  expect(await hasFocus()).toBe(true);
}

/** In light on a wide screen and in dark on a narrow one: axe finds nothing, and the page does not scroll sideways. */
export async function expectAccessible(page) {
  if (!(await page.evaluate('Boolean(window.axe)'))) await page.evaluate(axe.source);

  for (const [colorScheme, width] of [
    ['dark', 360],
    ['light', 1440],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });

    if (SCREENSHOTS) {
      const place = new URL(page.url()).hash.replace(/\W+/g, '-');
      await page.screenshot({ path: `${SCREENSHOTS}/${Date.now()}${place}-${width}.png` });
    }

    const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })");
    const found = violations.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id} at ${target}`));

    expect(found, `${page.url()} in ${colorScheme}`).toEqual([]);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(width);
  }
}

/** The next POST there is carried out by the server, and its answer never arrives. */
export async function loseNextAnswer(page, address) {
  let isLost = false;

  await page.route(address, async (route) => {
    if (isLost || route.request().method() !== 'POST') return route.fallback();

    isLost = true;
    await route.fetch();
    return route.abort();
  });
}
