// What the user's agents have in common.
import { appendFileSync } from 'node:fs';
import { z } from 'zod';

/** The longest that is allowed, since the stores of old releases hold waiting calls. */
export const expiresAfter = '10 years';

export const input = z.object({ order: z.string(), amount: z.number().max(500) });

/** The orders and customers for which this worker's backend is in trouble, such as `{ "7": "hangs" }`. */
export const trouble: Record<string, 'hangs' | 'throws'> = JSON.parse(process.env.SHOP_TROUBLE ?? '{}');

export const record = (file: string, entry: object) =>
  appendFileSync(`${process.env.SHOP_FOLDER}/${file}`, `${JSON.stringify(entry)}\n`);

/** The backend honours no key, so that every run of a tool shows as a payment. */
export async function pay({ order, amount }): Promise<unknown> {
  record('payments', { order, amount, worker: process.pid });
  if (trouble[order] === 'throws') throw new Error('The backend hung up.');
  if (trouble[order] === 'hangs') await new Promise(() => undefined);
  return `Paid ${amount}.`;
}

export function notify({ id, principal, event }) {
  if (trouble[principal.id]) throw new Error('The mail server is down.');
  record('notifications', { id, type: event.type });
}
