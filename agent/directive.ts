import type { Directive } from '../contract/calls';
import { tryReading } from './foreign-value';

// A symbol cannot come out of JSON, so data from a backend can never pass for a directive.
const DIRECTED = Symbol.for('holdline.directive');

interface Directed {
  directive: Directive;
  /** What Claude reads. */
  result: string;
}

/** A tool's result that also tells the workflow what to do. */
export function directed(directive: Directive, result: string): unknown {
  return { [DIRECTED]: { directive, result } };
}

export function directedIn(value: unknown): Directed | undefined {
  return tryReading(() => Object.getOwnPropertyDescriptor(Object(value), DIRECTED)?.value as Directed | undefined);
}
