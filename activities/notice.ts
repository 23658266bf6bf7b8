import type { EventBody } from '../contract/events';
import type { Draft } from '../contract/journal';
import type { NoticeKind } from '../contract/notices';

/** An agent's wording of each notice. */
export type Notices = Record<NoticeKind, string>;

export function noticeEvent(notices: Notices, about: Omit<Extract<Draft, { type: 'notice' }>, 'type'>): EventBody {
  const { tool = '', kind, toolUseId } = about;
  const text = notices[kind].replaceAll('{request}', () => tool.replaceAll(/[_-]/g, ' '));
  return { type: 'notice', kind, toolUseId, text };
}
