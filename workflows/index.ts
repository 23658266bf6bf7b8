import './skip-promise-stacks';

export { conversation } from './conversation';
export { delivery } from './delivery';
export { job } from './job';
