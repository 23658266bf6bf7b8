import { fromNow, timeOf } from '../format';

/** "5 minutes ago", with the exact time under the pointer. */
export function When({ at }: { at: string }) {
  return (
    <time dateTime={at} title={timeOf(at)}>
      {fromNow(at)}
    </time>
  );
}
