import { object, offer } from '../../support/schemas';

const text = { type: 'string' };
const loose = (input_schema) => () => offer({ name: 'look', input_schema });
const strict =
  (value, more = {}) =>
  () =>
    offer({ name: 'look', strict: true, input_schema: object({ value }, { additionalProperties: false, ...more }) });

test.each([
  ['top level', object({}, { anyOf: [{ required: ['a'] }] })],
  ['top level', object({}, { oneOf: [{ required: ['a'] }] })],
  ['top level', object({}, { allOf: [{ required: ['a'] }] })],
  ['Property keys', object({ sipariş: text })],
  ['Property keys', object({ 'filter[id]': text })],
  ['Property keys', object({ '': text })],
  ['Property keys', object({ ['k'.repeat(65)]: text })],
  ['draft 2020-12', object({ a: { type: 'array', items: [text] } })],
  ['draft 2020-12', object({ a: { minimum: 0, exclusiveMinimum: true } })],
  ['draft 2020-12', object({ a: { ...text, required: true } })],
  ['draft 2020-12', object({ a: { type: 'int' } })],
  ['draft 2020-12', object({}, { required: null })],
  ['draft 2020-12', object({}, { definitions: { a: { $id: '#a' } } })],
])('any tool is refused for %s: %j', (message, schema) => {
  expect(loose(schema)).toThrow(message);
});

test.each([
  object({ ['k'.repeat(64)]: text, 'a.b-c_d': text }),
  object({ inner: object({ sipariş: text }) }),
  object({ a: { anyOf: [text, { type: 'null' }], nullable: true }, b: { pattern: '(?=a)\\p{L}{1,9000}' } }),
])('a tool that is not strict may have %j', (schema) => {
  expect(loose(schema)).not.toThrow();
});

test.each([
  ['upper bound', { ...text, pattern: '^[a-z]{1,5000}$' }],
  ['upper bound', { ...text, pattern: '^a{1000,}$' }],
  ['upper bound', { ...text, pattern: '^((ab){1,30}-){1,30}$' }],
  ['range quantifier', { ...text, pattern: '^.{1,20}$' }],
  ['range quantifier', { ...text, pattern: '^( [^ ]+){0,7}$' }],
  ['word boundaries', { ...text, pattern: '\\bcat' }],
  ['Invalid regex', { ...text, pattern: '(?=a)' }],
  ['Invalid regex', { ...text, pattern: '(a' }],
  ['nullable are not supported', { ...text, nullable: true }],
  ['pattern are not supported', { type: 'integer', pattern: '1' }],
  ['additionalProperties', { type: ['object', 'null'] }],
  ['cannot stand beside', { anyOf: [text], pattern: 'a' }],
  ['conflict', { allOf: [text, { type: 'number' }] }],
  ['complex types', { enum: [[1]] }],
  ['complex types', { const: { a: 1 } }],
  ['declared type', { type: ['string', 'null'], enum: ['a', null] }],
  ['declared type', { ...text, enum: ['a', 1] }],
  ['points to nothing', { $ref: '#/$defs/gone' }],
  ['recursive', { $ref: '#' }],
])('a strict tool is refused for %s: %j', (message, value) => {
  expect(strict(value)).toThrow(message);
});

test('a strict tool may have simple patterns, and refer to its definitions', () => {
  for (const pattern of ['^\\d{3}\\-\\d{4}$', '^[a-z.]{1,256}$', '^(?:ab){2}.+\\.{3}$', 'a\\{999\\}', '[(?=]']) {
    expect(strict({ ...text, pattern })).not.toThrow();
  }
  expect(strict({ $ref: '#/definitions/a' }, { definitions: { a: text } })).not.toThrow();
  expect(strict({ $ref: '#/definitions/a' }, { definitions: { a: { ...text, maxLength: 1 } } })).toThrow('maxLength');
});
