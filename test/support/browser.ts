import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from 'playwright-core';

const LOOPBACK = ['127.0.0.1', 'localhost'];

/** Skipped where there is no Chromium, which the global setup has then said. */
export const browserTest = process.env.CHROMIUM ? test : test.skip;

/**
 * Opens windows in real Chromium. Each test fails if a page throws, breaks its CSP or reaches beyond its own server,
 * or with `acrossSites` beyond loopback.
 */
export function useBrowser({ strict = true, acrossSites = false } = {}) {
  let browser;
  const [faults, contexts, profiles] = [[], [], []];
  const launchOptions = { executablePath: process.env.CHROMIUM };
  afterEach(async () => {
    for (const context of contexts.splice(0)) await context.close();
    for (const profile of profiles.splice(0)) rmSync(profile, { recursive: true, maxRetries: 5 });
    if (strict) expect(faults.splice(0)).toEqual([]);
  });
  afterAll(() => browser?.close());

  /** A profile with "Block third-party cookies" on or off. When on, a frame from another site has no storage. */
  function withProfile(viewport, framedStorage) {
    const profile = mkdtempSync(join(tmpdir(), 'holdline-chromium-'));
    profiles.push(profile);
    mkdirSync(join(profile, 'Default'));
    const preferences = { profile: { cookie_controls_mode: { allowed: 0, blocked: 1 }[framedStorage] } };
    writeFileSync(join(profile, 'Default/Preferences'), JSON.stringify(preferences));
    return chromium.launchPersistentContext(profile, { ...launchOptions, viewport });
  }

  return async function open(url, viewport = { width: 1280, height: 720 }, { framedStorage } = {}) {
    const context = framedStorage
      ? await withProfile(viewport, framedStorage)
      : await (browser ??= await chromium.launch(launchOptions)).newContext({ viewport });
    contexts.push(context);
    const page = await context.newPage();
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => /Content Security Policy/i.test(message.text()) && faults.push(message.text()));
    await page.route(
      ({ origin, hostname }) => (acrossSites ? !LOOPBACK.includes(hostname) : origin !== new URL(url).origin),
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
