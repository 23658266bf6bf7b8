/** How a conversation has ended, in the word of whoever closes it. `abandoned`: the customer has stopped answering. */
export const ENDINGS = ['resolved', 'unresolved', 'abandoned'] as const;
export type Ending = (typeof ENDINGS)[number];

/** What a customer may rate a conversation, from worst to best. */
export const SCORES = [1, 2, 3, 4, 5] as const;
export type Score = (typeof SCORES)[number];
