/** The commits that were released, oldest first. What each one stored or offered has to keep working. */
export const RELEASES = ['21b2274'];

/** What a deploy of this checkout replaces. */
export const NEWEST_RELEASE = RELEASES.at(-1);
