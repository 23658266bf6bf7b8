import { prepareTestServer } from '../../dist/testing/index.js';
import { temporalCli } from '../../dist/worker/programs.js';

/** Gets both of Temporal's servers before any test's clock starts. */
export default async function globalSetup() {
  const { skipsTime } = await prepareTestServer();
  process.env.TEMPORAL_CLI = await temporalCli();
  process.env.SKIPS_TIME = String(skipsTime);
  if (skipsTime) return;
  const missing = "Temporal's time-skipping server could not be downloaded, nor fetched with Maven.";
  if (process.env.CI) throw new Error(`${missing} CI has to use it.`);
  console.warn(`\n${missing} The tests run on the development server, with short durations.\n`);
}
