import { VERDICT_SIGNALS } from './signal-definitions';
import type { PayloadOf, VerdictSignalDefinition } from './signal-types';

/** A client's methods are mapped over its keys, so that editors show each definition's comment. */
export type VerdictSignals = typeof VERDICT_SIGNALS;
export type SignalMethod = keyof VerdictSignals;
export type SignalRoute = VerdictSignals[SignalMethod]['route'];
export type InputOf<Method extends SignalMethod> = PayloadOf<VerdictSignals[Method]['fields']>;

export const SIGNAL_METHODS = Object.keys(VERDICT_SIGNALS) as SignalMethod[];

export const definitionOf = (method: SignalMethod): VerdictSignalDefinition => VERDICT_SIGNALS[method];
