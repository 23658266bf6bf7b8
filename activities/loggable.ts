import { inspect } from 'node:util';
import stringify from 'safe-stable-stringify';
import { tryReading } from '../agent/foreign-value';
import { describe } from './text';

/** What the user's code threw, or a plain error in its place if a logger would fail over it. */
export function loggable(error: unknown): unknown {
  const forms = tryReading(() => {
    const { name, message, stack } = Object(error) as Error;
    return [String(error), inspect(error), stringify([error, name, message, stack])];
  });
  return forms ? error : new Error(describe(error));
}
