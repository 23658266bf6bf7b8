export { startWorker, type RunningWorker, type WorkerOptions } from './start-worker';
