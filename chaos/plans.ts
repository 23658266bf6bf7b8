import fc from 'fast-check';

export const RESETS = ['to the wait, then reject', 'to the wait, with its signals', 'to the start'] as const;

export interface Plan {
  customer: string;
  tool: 'refund' | 'voucher';
  decision: 'approve' | 'reject';
  asksForNews: boolean;
  /** Staff approve while the store is down, as from Temporal UI. */
  decidesInOutage?: boolean;
  /** An operator resets the workflow once the customer is paid. */
  reset?: (typeof RESETS)[number];
}

export type Sample = <T>(arbitrary: fc.Arbitrary<T>, count: number) => T[];

/** Resets and approvals in the outage go by position, so that a run of 10 has one of each kind. */
export function makePlans(total: number, sample: Sample): Plan[] {
  const random = fc.record({
    tool: fc.constantFrom('refund', 'voucher'),
    decision: fc.constantFrom('approve', 'approve', 'approve', 'reject'),
    asksForNews: fc.boolean(),
  });
  return sample(random, total).map((drawn, index) => {
    const plan = { ...drawn, customer: `customer ${index}` };
    if (index % 4 === 1) {
      const reset = RESETS[Math.floor(index / 4) % RESETS.length];
      // The question gives the history a task to reset to, at which the call already waits.
      return { ...plan, decision: 'approve', asksForNews: true, reset };
    }
    if (index % 8 === 0 && index < total / 2) return { ...plan, decision: 'approve', decidesInOutage: true };
    return plan;
  });
}

/** The customers whose worker is killed between the payment and its record. Chance alone would rarely hit that. */
export function doomedCustomers(plans: Plan[]): string[] {
  return ['refund', 'voucher']
    .flatMap((tool) =>
      plans.filter((plan) => plan.tool === tool && plan.decision === 'approve').filter((_, index) => index % 15 === 1),
    )
    .map(({ customer }) => customer);
}
