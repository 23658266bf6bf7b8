import type { Settings } from '../../client/settings';
import type { Import } from './report-imports';

/** What `holdline dev` tells its worker's process. */
export type Order = { do: 'start'; settings: Settings; logFile: string } | { do: 'stop' };

/** What that process answers. The key is one that the agent's own code is not likely to send. */
export type Report =
  | ({ holdline: 'imported' } & Import)
  | { holdline: 'loaded'; agents: [string, ...string[]]; payloadKeys?: string }
  | { holdline: 'started' }
  | { holdline: 'failed'; problem: string };
