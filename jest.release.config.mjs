import base from './jest.config.mjs';

// These tests build each release, and run it as processes beside this checkout's build.
export default {
  ...base,
  testMatch: ['**/*.release.ts'],
  testTimeout: 180_000,
};
