/** From the loosest to the strictest. `auto` leaves the code's rules as they are. */
export const MODES = ['auto', 'review', 'off'] as const;

export type Mode = (typeof MODES)[number];

/** What is switched off, for a call that is on hold. */
export type HeldBy = 'tool' | 'agent';

/** With the role `staff`, it may change controls over HTTP. So may the role `backend`. */
export const CONTROLS_ROLE = 'controller';

/**
 * A write or a reply may begin on a reading of the controls for this long after it was made. A change that could stop one
 * waits as long before it returns, so none begins afterwards, however long its worker has stalled.
 */
export const READING_LASTS_MS = 500;

/** Stands for the conversation, and for the principal's id, where `notify` hears of a change. */
export const NO_CONVERSATION = '';

/** A change: an agent's or a tool's `mode`, an agent's `share`, or both of an agent's. */
export interface Control {
  agent: string;
  /** Without one, it binds every tenant. */
  tenant?: string;
  tool?: string;
  mode?: Mode;
  /** Of customers, from 0 to 1. The rest go to staff. */
  share?: number;
  by: string;
  reason?: string;
}

/** A change as it is recorded. It has either a `mode` or a `share`. */
export interface ControlChange extends Control {
  /** Grows with each change. */
  number: number;
  at: string;
}

export interface Controls {
  /** The changes that are in force, oldest first. What has none is on `auto`, with all customers. */
  current: ControlChange[];
  /** Newest first. */
  history: ControlChange[];
  /** What can be controlled. */
  agents: { name: string; tools: string[] }[];
}

export interface ControlsFilter {
  agent?: string;
  /** Only those that bind this tenant. With null, only those that bind all. */
  tenant?: string | null;
  /** Of the history: the `number` that the page before ended with, and how many. Default: the newest 50. */
  before?: number;
  limit?: number;
}

export interface CallersControls extends Controls {
  /** Why this caller may not change them. */
  readOnly?: string;
}

/** The routes of the desk and of backends. The caller is `by`, and gives the tenant. The light client has neither. */
export interface ControlRoutes {
  'GET /controls': { query: Omit<ControlsFilter, 'tenant'>; result: CallersControls };
  'POST /controls': { body: Omit<Control, 'by' | 'tenant'>; result: Controls };
}

/** What a change sets. */
export type Setting = Pick<Control, 'tool' | 'mode' | 'share'>;

/** The strictest mode among one agent's controls: of that tool alone, or without one of the agent. */
export function modeOf(controls: Setting[], tool?: string): Mode {
  return MODES.findLast((mode) => controls.some((one) => one.tool === tool && one.mode === mode)) ?? 'auto';
}

/** The smallest share among one agent's controls. */
export function shareOf(controls: Setting[]): number {
  return Math.min(1, ...controls.flatMap(({ share }) => share ?? []));
}

/** Such as `refund_order of support is off`. */
export function describeControl({ agent, tenant, tool, mode, share = 1 }: Control): string {
  const state = { off: 'is off', review: 'is in review', auto: 'is on auto' };
  const what = mode ? state[mode] : `takes ${Number((share * 100).toPrecision(6))}% of customers`;
  return `${tool ? `${tool} of ` : ''}${agent} ${what}${tenant === undefined ? '' : ` for tenant ${tenant}`}`;
}
