import './skip-promise-stacks';

export { conversation } from './conversation';
