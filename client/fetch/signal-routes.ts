import { definitionOf, SIGNAL_METHODS, type SignalMethod, type SignalRoute } from '../../contract/signal-methods';

/** All that this client needs of the definitions. The build of `holdline-fetch` puts its value here, and drops the rest. */
export const SIGNAL_ROUTES = Object.fromEntries(
  SIGNAL_METHODS.map((method) => [method, { route: definitionOf(method).route, body: definitionOf(method).body }]),
) as Record<SignalMethod, { route: SignalRoute; body?: string }>;
