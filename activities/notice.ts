import stringify from 'safe-stable-stringify';
import { isRecord } from '../agent/json-schema';
import type { EventBody } from '../contract/events';
import type { Draft } from '../contract/journal';
import type { Notices } from '../contract/notices';
import { toolUseOf } from '../store/ledger';
import type { CallRow } from '../store/schema';

type About = Omit<Extract<Draft, { type: 'notice' }>, 'type'> & { isCorrection?: boolean };

/** With the call's record, the notice also says what Claude would have: what staff changed, and why. */
export function noticeEvent(notices: Notices, about: About, call?: CallRow): EventBody {
  const { tool = '', kind, toolUseId, isCorrection } = about;
  const changes = call?.edit && kind !== 'failed' && (call.customer_summary ?? changesIn(call));
  const reason = (kind === 'done' || kind === 'rejected') && call?.reason;
  const request = (call?.edit ? undefined : call?.customer_summary) ?? inWords(tool);
  const values: Record<string, unknown> = { request, changes, reason };

  const text = [notices[kind], isCorrection && notices.corrected, changes && notices.changed, reason && notices.reason]
    .filter(Boolean)
    .join(' ')
    .replaceAll(/\{(request|changes|reason)\}/g, (whole, name: string) => {
      const value = values[name];
      return typeof value === 'string' ? value : whole;
    });
  return { type: 'notice', kind, toolUseId, text };
}

/** Such as "amount: 500 → 120". */
function changesIn(call: CallRow): string {
  const [before, after] = [toolUseOf(call).input, JSON.parse(call.edit ?? '{}') as unknown];
  if (!isRecord(before) || !isRecord(after)) return '';
  const shown = (value: unknown) => (typeof value === 'string' ? value : (stringify(value) ?? '–'));
  return Object.keys({ ...before, ...after })
    .filter((key) => stringify(before[key]) !== stringify(after[key]))
    .map((key) => `${inWords(key)}: ${key in before ? `${shown(before[key])} → ` : ''}${shown(after[key])}`)
    .join(', ');
}

function inWords(name: string): string {
  return name.replaceAll(/[_-]/g, ' ');
}
