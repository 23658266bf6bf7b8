/** The commits that were released, oldest first. What each one stored or offered has to keep working. */
export const RELEASES = ['21b2274', '13fbc49'];

/** It has no steps, jobs, news, files or tenants, and so cannot run the shop's travel agent. */
export const FIRST_RELEASE = RELEASES[0];

/** What most users will upgrade from. */
export const NEWEST_RELEASE = RELEASES.at(-1);
