/**
 * The tenant that a principal, a caller or a member of staff belongs to, or null. A number is named by its digits. Other
 * values are refused where they come in, but old conversations have them, and those must not pass for having no tenant.
 */
export function tenantOf({ tenant }: Record<string, unknown>): string | null {
  if (tenant === undefined || tenant === null || tenant === '') return null;
  return typeof tenant === 'string' ? tenant : JSON.stringify(tenant);
}
