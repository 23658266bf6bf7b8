export default {
  testMatch: ['**/*.test.ts'],
  testPathIgnorePatterns: ['/node_modules/', '/dist/', '/templates/'],
  modulePathIgnorePatterns: ['<rootDir>/bench/'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2023' } }] },
  moduleNameMapper: {
    '^holdline$': '<rootDir>/index.ts',
    '^holdline/(client|worker|testing)$': '<rootDir>/$1',
    '^holdline/http$': '<rootDir>/server',
    '^holdline/fetch$': '<rootDir>/client/fetch',
    '^holdline/evals$': '<rootDir>/testing/evals',
    '^holdline/(slack|ai-sdk)$': '<rootDir>/channels/$1',
  },
  globalSetup: '<rootDir>/test/support/global-setup.mjs',
  globalTeardown: '<rootDir>/test/support/global-teardown.mjs',
  setupFiles: ['<rootDir>/test/support/clean-environment.ts'],
  testTimeout: 60_000,
  // Most tests wait on a server, so even a small machine can run two files at once.
  maxWorkers: 2,
  // A new process for each file. On Node 20, each Temporal connection ever opened slows every promise in its process.
  workerIdleMemoryLimit: '1MB',
};
