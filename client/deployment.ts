import type { Store } from '../store/store';
import type { Redactor } from './redaction/redactors';
import type { Workflows } from './temporal/workflows';

/** One store and its task queue. Several deployments may share a Temporal namespace, and with it the workflow ids. */
export interface Deployment {
  store: Store;
  workflows: Workflows;
  /** A worker has none, since it only sends again what a client has redacted. */
  redactors?: Redactor[];
}
