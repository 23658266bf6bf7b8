export default {
  testMatch: ['**/*.test.ts'],
  modulePathIgnorePatterns: ['<rootDir>/dist/(?!workflow-bundle)'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2023' } }] },
  moduleNameMapper: {
    '^holdline$': '<rootDir>/agent',
    '^holdline/(client|worker|testing)$': '<rootDir>/$1',
  },
  testTimeout: 60_000,
};
