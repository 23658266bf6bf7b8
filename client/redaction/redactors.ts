import { redactCards } from './redact-cards';
import { guarded, type Redactor } from './redact-text';

export type { Redactor };

type Rule = 'cards' | Redactor;
export type RedactOption = false | Rule | readonly Rule[];

/** The functions to run, in order. A mistake in the option or in `HOLDLINE_REDACT` throws, and turns nothing off. */
export function resolveRedactors(option: RedactOption = []): Redactor[] {
  if (option === false) return [];
  const given = [option].flat().map(redactorFor);
  // Cards go first, since another function could leave half of one, which no longer passes for a card.
  return given.includes(redactCards) || !redactsCardsByDefault() ? given : [redactCards, ...given];
}

function redactorFor(rule: unknown, index: number): Redactor {
  if (typeof rule === 'function') return guarded(rule as Redactor, index + 1);
  if (typeof rule === 'string' && rule.trim().toLowerCase() === 'cards') return redactCards;
  const given = typeof rule === 'string' ? JSON.stringify(rule) : String(rule);
  throw new Error(`The option "redact" has ${given}. It takes a function, 'cards', a list of those, or false.`);
}

function redactsCardsByDefault(): boolean {
  const setting = process.env.HOLDLINE_REDACT ?? '';
  if (/^\s*none\s*$/i.test(setting)) return false;
  if (/^(cards|[\s,])*$/i.test(setting)) return true;
  throw new Error(`HOLDLINE_REDACT names ${JSON.stringify(setting)}. Use cards, which is the default, or none.`);
}
