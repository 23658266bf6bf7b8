import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';
import { noImportCircle } from './scripts/no-import-circle.mjs';

const folders = [
  'contract',
  'agent',
  'workflows',
  'activities',
  'store',
  'tracing',
  'worker',
  'client',
  'cli',
  'http',
  'fetch',
  'channels',
  'web',
  'testing',
  'evals',
  'examples',
];

/** Lets `folder` import from `contract` and the `allowed` folders only. */
function layer(folder, allowed, { allowTypeImports = false } = {}) {
  const banned = folders.filter((other) => other !== folder && other !== 'contract' && !allowed.includes(other));
  const pattern = {
    regex: `^(\\.\\./)+(${banned.join('|')})(/|$)`,
    message: `Imports point one way. See "Layout" in docs/architecture.md.`,
    allowTypeImports,
  };
  return {
    files: [`${folder}/**/*.{ts,tsx}`],
    rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns: [pattern] }] },
  };
}

export default defineConfig(
  { ignores: ['dist', '.holdline'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['**/*.{ts,mts,tsx}'],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { holdline: { rules: { 'no-import-circle': noImportCircle } } },
    rules: {
      'holdline/no-import-circle': 'error',
      '@typescript-eslint/consistent-type-imports': ['error', { fixStyle: 'inline-type-imports' }],
      '@typescript-eslint/no-confusing-void-expression': 'off',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, varsIgnorePattern: '^_' }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  {
    files: ['{test,bench,chaos,templates,.ci}/**/*.{ts,mts}', '**/*.test.ts'],
    extends: [ts.configs.disableTypeChecked],
  },
  {
    files: ['workflows/**'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector:
            ':matches(Program, ExportNamedDeclaration) > VariableDeclaration:matches([kind=let], [declarations.0.init.type=NewExpression])',
          message: 'Conversations share this module, so it must keep no state.',
        },
      ],
    },
  },
  {
    files: ['workflows/rules/**', 'contract/**'],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ regex: '^(?!\\./|\\.\\./\\.\\./contract/|zod/mini$)', message: 'This code is pure.' }] },
      ],
      'no-restricted-properties': [
        'error',
        { object: 'Date', property: 'now', message: 'Take the time as an argument.' },
        { object: 'Math', property: 'random', message: 'This code is pure.' },
      ],
    },
  },
  layer('contract', []),
  layer('agent', []),
  layer('tracing', []),
  layer('store', ['tracing']),
  layer('workflows', []),
  layer('activities', ['agent', 'store', 'tracing', 'workflows']),
  layer('client', ['store', 'tracing', 'workflows']),
  layer('worker', ['agent', 'store', 'tracing', 'workflows', 'activities', 'client']),
  layer('http', ['client', 'tracing']),
  layer('fetch', []),
  layer('channels', ['agent', 'store', 'client', 'fetch']),
  layer('web', ['fetch'], { allowTypeImports: true }),
  layer('evals', ['agent', 'store', 'workflows', 'activities', 'client', 'worker', 'testing']),
  layer('examples', []),
);
