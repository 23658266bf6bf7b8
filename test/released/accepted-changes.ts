/** The narrowings that were made on purpose, as the tests word them, each with why it breaks no working program. */
const ACCEPTED_CHANGES: Record<string, string> = {};

export const unaccepted = (changes: string[]) => changes.filter((change) => !(change in ACCEPTED_CHANGES));
