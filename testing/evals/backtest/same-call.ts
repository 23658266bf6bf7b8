import { stringify } from 'safe-stable-stringify';
import type { MadeCall } from './record';

export const HAND_OVER = 'hand_over_to_staff';

/** What Claude words anew each time, in Holdline's own tools. */
const FREE_TEXT = [`${HAND_OVER}.reason`, 'set_follow_up.note'];

export type IsSameCall = (a: Omit<MadeCall, 'isWrite'>, b: Omit<MadeCall, 'isWrite'>) => boolean;

/** Two calls are the same if their tools and inputs are, but for the `ignored` fields: `reason`, or `refund.reason`. */
export function sameCallBut(ignored: string[]): IsSameCall {
  const skipped = new Set([...FREE_TEXT, ...ignored]);
  const keyOf = ({ tool, input }: Omit<MadeCall, 'isWrite'>) => {
    const fields = Object.entries(Object(input) as object).filter(
      ([field]) => !skipped.has(field) && !skipped.has(`${tool}.${field}`),
    );
    return stringify([tool, Object.fromEntries(fields)]);
  };
  return (a, b) => keyOf(a) === keyOf(b);
}
