const SIGNAL_BOUNDS = [
  'approvals/{} > body > reason must now be at most 1000',
  'approvals/{} > body > note must now be at most 1000',
  'resolutions/{} > body > note must now be at most 1000',
  'replies > body > text must now be at most 20000',
  'handback > body > note must now be at most 1000',
  'budget > body > roundsPerTurn must now be at least 0',
  'budget > body > tokensPerTurn must now be at least 0',
  'budget > body > tokensPerConversation must now be at least 0',
  'budget > body > usdPerConversation must now be at least 0',
  'close > body > note must now be at most 1000',
  'rating > body > score must now be at least 1',
  'rating > body > score must now be at most 5',
  'rating > body > comment must now be at most 1000',
  'news > body > id must now match',
  'news > body > text must now be at most 4000',
  'news > body > at must now match',
  'follow-up-cancellations > body > followUpId must now match',
  'completions/{} > body > error must now be at most 20000',
].map((bound) => [
  `route POST /v1/conversations/{}/${bound}`,
  'The signal always had this bound. OpenAPI now shows it.',
]);

/** The narrowings that were made on purpose, as the tests word them, each with its reason. */
const ACCEPTED_CHANGES: Record<string, string> = {
  ...Object.fromEntries(SIGNAL_BOUNDS),
  'export holdline/client > OutdatedWorkerError is gone':
    'Nothing can throw it. The changelog says to remove its uses.',
};

/** A pattern is left out of the wording, since zod may write it otherwise. */
export const unaccepted = (changes: string[]) =>
  changes.filter((change) => !(change.replace(/(?<=must now match) .*/, '') in ACCEPTED_CHANGES));
