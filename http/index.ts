export type { Caller } from './access';
export { holdlineApi, type ApiOptions } from './api';
