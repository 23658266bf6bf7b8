import { source } from 'axe-core';

/** What axe finds wrong with the page as it stands, one line for each element. */
export async function accessibilityFaults(page) {
  await page.evaluate(source);
  const { violations } = await page.evaluate('axe.run()');
  return violations.flatMap(({ id, help, nodes }) => nodes.map(({ html }) => `${id}: ${help}: ${html}`));
}
