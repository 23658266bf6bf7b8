export { dataConverterFor } from '../client/temporal/codec';
export { startWorker, type RunningWorker, type WorkerOptions } from './start-worker';
