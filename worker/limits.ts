import type { CapacityLimits } from '../activities/capacity';

export const DEFAULT_LIMITS: CapacityLimits = {
  maxConcurrentRequests: 1_000,
  maxConcurrentCalls: 200,
  maxConcurrentNotifications: 100,
};

export function resolveLimits(given: Partial<CapacityLimits>): CapacityLimits {
  const limits = { ...DEFAULT_LIMITS };
  for (const name of Object.keys(limits) as (keyof CapacityLimits)[]) {
    limits[name] = given[name] ?? limits[name];
    if (!Number.isInteger(limits[name]) || limits[name] < 1) throw new Error(`${name} must be a whole number from 1.`);
  }
  return limits;
}
