import base from './jest.config.mjs';

// These tests build each release, and run it as processes before this checkout's build takes over.
export default {
  ...base,
  testMatch: ['**/*.release.ts'],
  testTimeout: 180_000,
};
