export type { Caller } from './auth/access';
export { holdlineApi, type ApiOptions } from './api';
