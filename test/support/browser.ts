import { join } from 'node:path';
import { chromium } from 'playwright-core';

/** Skipped where there is no Chromium, which the global setup has then said. */
export const browserTest = process.env.CHROMIUM ? test : test.skip;

/** Opens windows in real Chromium. Each test fails if a page throws, breaks its CSP or reaches beyond its own server. */
export function useBrowser({ strict = true } = {}) {
  let browser;
  const faults = [];
  afterEach(async () => {
    for (const context of browser?.contexts() ?? []) await context.close();
    if (strict) expect(faults.splice(0)).toEqual([]);
  });
  afterAll(() => browser?.close());

  return async function open(url, viewport = { width: 1280, height: 720 }) {
    browser ??= await chromium.launch({ executablePath: process.env.CHROMIUM });
    const page = await (await browser.newContext({ viewport })).newPage();
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => /Content Security Policy/i.test(message.text()) && faults.push(message.text()));
    await page.route(
      ({ origin }) => origin !== new URL(url).origin,
      (route) => (faults.push(route.request().url()), route.abort()),
    );
    await page.goto(url);
    return page;
  };
}

/** Saves a picture for the docs, when SCREENSHOTS names a folder. */
export async function screenshot(page, name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
}
