import type { Store } from '../store/store';
import type { Workflows } from './workflows';

/** One store and its task queue. Several deployments may share a Temporal namespace, and with it the workflow ids. */
export interface Deployment {
  store: Store;
  workflows: Workflows;
}
