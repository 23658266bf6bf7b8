import { betaTool } from '@anthropic-ai/sdk/helpers/beta/json-schema';
import { betaZodTool } from '@anthropic-ai/sdk/helpers/beta/zod';
import { Ajv2020 } from 'ajv/dist/2020';
import { adoptTool } from 'holdline';
import { z } from 'zod';
import * as mini from 'zod/mini';
import { z as classic3 } from 'zod3';
import { z as z325 } from 'zod3/v4';
import { adopted, fromServer, object, offer, takes, zodTool } from '../../support/schemas';

const text = { type: 'string' };
const number = { type: 'number' };
const draft = (version) => ({ $schema: `http://json-schema.org/draft-0${version}/schema#` });
const sentBy = ({ definition }) => (offer(definition), definition.input_schema);
const ajv = new Ajv2020({ strict: false });

describe('a JSON Schema that needs repair', () => {
  const node = (ref) => object({ n: number, next: ref });
  const [chain, badChain] = [{ next: { next: { n: 1 } } }, { next: { next: { n: 'one' } } }];

  // The schema of the key `a`, what stands beside it at the root, and values that must pass and fail.
  test.each([
    [
      'a draft-07 tuple',
      { type: 'array', items: [text, number] },
      draft(7),
      [
        ['x', 1],
        ['x', 1, 2],
      ],
      [[1, 'x']],
    ],
    ['a closed tuple', { items: [text], additionalItems: false }, {}, [['x']], [['x', 'y']]],
    ['a tuple with a rest', { items: [text], additionalItems: number }, {}, [['x', 1]], [['x', 'y']]],
    ['additionalItems on a list', { items: text, additionalItems: false }, draft(4), [['x', 'y']], [[1]]],
    ['an exclusive minimum', { minimum: 0, exclusiveMinimum: true }, draft(4), [1], [0]],
    ['a maximum that is not exclusive', { maximum: 5, exclusiveMaximum: false }, {}, [5], [6]],
    ['required: true', object({ b: { ...text, required: true }, c: { required: false } }), {}, [{ b: '' }], [{}]],
    [
      'required: true behind a reference',
      object({ b: { $ref: '#/$defs/b' } }),
      { $defs: { b: { required: true } } },
      [{ b: 1 }],
      [{}],
    ],
    [
      'dependencies',
      { dependencies: { b: ['c'], d: { required: ['e'] }, f: 'g' } },
      draft(4),
      [{ b: 1, c: 1 }],
      [{ b: 1 }, { d: 1 }, { f: 1 }],
    ],
    [
      'definitions and id',
      { $ref: '#/definitions/b' },
      { ...draft(4), id: 'http://shop.example/a', definitions: { b: text } },
      ['x'],
      [1],
    ],
    ['an id as anchor', { $ref: '#b' }, { definitions: { b: { $id: '#b', ...text } } }, ['x'], [1]],
    ['a reference by id', { $ref: 'urn:shop:B' }, { definitions: { b: { id: 'urn:shop:B', ...text } } }, ['x'], [1]],
    [
      'a bundled schema',
      { $ref: 'b.json' },
      {
        ...draft(4),
        id: 'http://shop.example/a.json',
        definitions: { c: number, b: { id: 'b.json', items: { $ref: '#/definitions/c' }, definitions: { c: text } } },
      },
      [['x']],
      [[1]],
    ],
    [
      'an escaped pointer',
      { $ref: '#/definitions/b~1c%20d' },
      { ...draft(4), definitions: { 'b/c d': text } },
      ['x'],
      [1],
    ],
    ['a pointer into a tuple', { items: [text, { $ref: '#/properties/a/items/0' }] }, {}, [['x', 'y']], [['x', 1]]],
    ['a pointer into components', { $ref: '#/components/b' }, { components: { b: { type: 'str' } } }, ['x'], [1]],
    ['definitions that were pasted along', { items: { $ref: '#/$defs/b' }, $defs: { b: text } }, {}, [['x']], [[1]]],
    [
      'recursion',
      { $ref: '#/definitions/b' },
      { ...draft(4), definitions: { b: node({ $ref: '#/definitions/b' }) } },
      [chain],
      [badChain],
    ],
    ['$recursiveRef', { items: { $recursiveRef: '#' } }, { $recursiveAnchor: true, ...draft(4) }, [[{ a: [] }]], [[1]]],
    ['nullable with a type', { ...text, nullable: true }, draft(4), ['x', null], [1]],
    ['nullable alone', { nullable: true }, {}, ['x', null], []],
    ['nullable on an enum', { enum: ['x'], nullable: true }, {}, ['x', null], ['y']],
    [
      'nullable on a reference',
      { allOf: [{ $ref: '#/$defs/b' }], nullable: true },
      { $defs: { b: text } },
      ['x', null],
      [1],
    ],
    ['nullable: false', { anyOf: [text], nullable: false }, {}, ['x'], [null]],
    ["other languages' types", { type: ['INTEGER', 'int', 'bool', null] }, {}, [1, true, null], [1.5, 'x']],
    ['the type "any"', { type: 'any' }, {}, [1, 'x'], []],
    ['nulls for what is absent', { ...text, description: null, enum: null }, { required: null }, ['x'], [1]],
    [
      'numbers and flags in quotes',
      { maxItems: '2', uniqueItems: 'true' },
      {},
      [[1, 2]],
      [
        [1, 1],
        [1, 2, 3],
      ],
    ],
    ["PHP's empty objects", object([], { additionalProperties: [] }), {}, [{ b: 1 }], [1]],
    ['a name required twice', { required: ['b', 'b'] }, {}, [{ b: 1 }], [{}]],
    ['malformed annotations', { ...text, examples: 'x', title: 1, deprecated: 'soon' }, {}, ['x'], [1]],
    ['an empty enum', { enum: [] }, {}, [], ['x']],
    ['a pattern of keys', { patternProperties: { '^x\\-': number } }, {}, [{ 'x-a': 1 }], [{ 'x-a': 'y' }]],
  ])('keeps its meaning: %s', async (_name, a, beside, good, bad) => {
    const schema = object({ a }, beside);
    const before = structuredClone(schema);
    const tool = await fromServer(schema);
    const claudeMaySend = ajv.compile(sentBy(tool));

    for (const value of [...good, ...bad]) {
      const expected = good.includes(value);
      expect([value, await takes(tool, { a: value }), claudeMaySend({ a: value })]).toEqual([
        value,
        expected,
        expected,
      ]);
    }
    sentBy(adopted(schema));
    expect(schema).toEqual(before);
  });

  test.each([
    ['^\\d{3}\\-\\d{4}$', '555-0100', '5550100'],
    ['^[\\w-.]+\\@[a\\-z\\_]$', 'a-b.c@-', 'a@b'],
    ['^\\p{L}+\\ \\#$', 'şu #', 'p{L} #'],
    ['^{id}]$', '{id}]', 'id'],
    ['\\A\\d+\\Z', '12', 'A12Z'],
    ['^(?P<a>\\d)(?P=a)$', '11', '12'],
    ['^[[:alpha:]_][[:digit:]]$', 'x1', ':]1'],
    ['^\\pL\\p{Han}\\x{41}$', 'é注A', 'éxA'],
    ['^[^]]\\:a{,2}$', 'x:aa', ']:aa'],
    ['(?i)^ord-[a-cя]\\d[^x]$', 'OrD-Я1y', 'ord-a1X'],
    ['^(?s)a.b$', 'a\nb', 'ab'],
  ])('reads the pattern %s as it was meant', async (pattern, good, bad) => {
    for (const strict of [false, true]) {
      const tool = await fromServer(object({ a: { ...text, pattern } }), { strict });
      sentBy(tool);
      expect([await takes(tool, { a: good }), await takes(tool, { a: bad })]).toEqual([true, false]);
    }
  });

  test('is told apart from another with the same $id, and cannot switch validation off', async () => {
    await fromServer(object({ a: text }, { $id: 'input' }));
    expect(await takes(await fromServer(object({ a: number }, { $id: 'input' })), { a: 'x' })).toBe(false);
    expect(await takes(await fromServer(object({ a: number }, { $async: true })), { a: 'x' })).toBe(false);
  });

  test('loses half a surrogate pair, which would fail the request', () => {
    const { definition } = zodTool(z.object({ a: z.string().describe('\\ud83d 😀 \ud83d') }), {
      description: 'Cut \ud83d',
    });
    expect(sentBy({ definition }).properties.a.description).toBe('\\ud83d 😀 \ufffd');
  });
});

describe('a schema that cannot be repaired', () => {
  const circular = object({});
  circular.properties.self = circular;

  test.each([
    [object({ a: object({ b: { type: 'money' } }) }), /"type": "money" at input\.a\.b, .* one or more of string/],
    [object({ a: { items: { minLength: -1 } } }), /"minLength": -1 at input\.a\.\[\], .* whole number/],
    [object({ a: text, b: 'string' }), /"properties": {"b":"string"} at input, .* object of schemas/],
    [object({ a: { anyOf: [] } }), /"anyOf": \[\] at input\.a, .* one or more schemas/],
    [object({ a: { $ref: 5 } }), /"\$ref": 5 at input\.a, .* under \$defs/],
    [{ anyOf: [{ $ref: '#' }] }, /a reference to itself at input, .* Remove the circle/],
    [{ type: 'array' }, /no object at input, .* must take an object/],
    [{ anyOf: [text, number] }, /must take an object/],
    [circular, /not JSON .* \$ref for recursion/],
    [undefined, /no schema at input, .* type: 'object'/],
  ])('is refused with the tool, the place and the remedy: %#', async (schema, message) => {
    const refusal = {
      name: 'DefinitionError',
      message: expect.stringMatching(`^Tool "refund" has .*${message.source}`),
    };
    await expect(fromServer(schema)).rejects.toMatchObject(refusal);
    await expect((async () => adopted(schema))()).rejects.toMatchObject(refusal);
  });

  test.each([
    [{ $ref: '#/$defs/gone' }, /"#\/\$defs\/gone" at input\.a, .* under \$defs/],
    [{ $ref: 'https://shop.example/order.json' }, /order\.json" at input\.a, .* under \$defs/],
    [{ pattern: '(a' }, /pattern \(a at input\.a, .* JavaScript's syntax/],
    [{ pattern: '^a++\\h$' }, /JavaScript cannot read/],
    [{ pattern: '^[a-z&&[^b]]$' }, /JavaScript cannot read/],
  ])('is refused from a server if inputs could not be checked against it: %j', async (a, message) => {
    await expect(fromServer(object({ a }))).rejects.toThrow(message);
  });

  test("an adopted tool's name is checked too", () => {
    expect(() => adopted(object({}), { name: 'refund order' })).toThrow(/Tool "refund order".*letters, digits/);
  });
});

describe('a union or an intersection at the root', () => {
  const by = (kind, more) => object({ kind: { const: kind }, ...more }, { required: ['kind', ...Object.keys(more)] });
  const members = [by('Card', { last4: text }), by('Voucher', { days: number })];
  const zodMembers = [
    z.object({ kind: z.literal('Card'), last4: z.string() }),
    z.object({ kind: z.literal('Voucher'), days: z.number() }),
  ];

  describe.each([false, true])('with strict: %s', (strict) => {
    test.each([
      ['anyOf', () => fromServer({ anyOf: members }, { strict })],
      ['oneOf beside a type', () => fromServer({ type: 'object', oneOf: members }, { strict })],
      [
        'references',
        () => fromServer({ anyOf: [{ $ref: '#/$defs/0' }, { $ref: '#/$defs/1' }], $defs: { ...members } }, { strict }),
      ],
      ['a union in an intersection', () => fromServer({ allOf: [{ type: 'object' }, { oneOf: members }] }, { strict })],
      ["zod's union", () => zodTool(z.union(zodMembers), { strict })],
      ["zod's tagged union, or null", () => zodTool(z.discriminatedUnion('kind', zodMembers).nullable(), { strict })],
    ])('becomes one object, and is still enforced: %s', async (_name, make) => {
      const tool = await make();

      expect(sentBy(tool)).toMatchObject({
        properties: { kind: { anyOf: [{ const: 'Card' }, { const: 'Voucher' }] }, last4: text, days: number },
        required: ['kind'],
        description: expect.stringContaining('"required":["kind","days"]'),
      });
      expect(await tool.parse({ kind: 'voucher', days: 3 })).toEqual({ kind: 'Voucher', days: 3 });
      expect(await takes(tool, { kind: 'Card', days: 3 })).toBe(false);
    });

    test('"one of these keys" is described and enforced', async () => {
      const anyOf = [{ required: ['id'] }, { required: ['email'] }];
      const tool = await fromServer(object({ id: text, email: text }, { description: 'Who', anyOf }), { strict });

      expect(sentBy(tool).description).toBe('Who (anyOf: [{"required":["id"]},{"required":["email"]}])');
      expect([await takes(tool, { id: '1' }), await takes(tool, {})]).toEqual([true, false]);
    });

    test('an intersection has the keys and the bounds of all its members', async () => {
      const allOf = [{ $ref: '#/definitions/base' }, object({ n: { maximum: 5 }, note: text }, { required: ['note'] })];
      const tool = await fromServer(
        { allOf, definitions: { base: object({ n: number }, { required: ['n'] }) } },
        { strict },
      );

      expect(sentBy(tool)).toMatchObject({ properties: { n: number, note: text }, required: ['note', 'n'] });
      expect([await takes(tool, { n: 5, note: '' }), await takes(tool, { n: 6, note: '' })]).toEqual([true, false]);
    });
  });

  test('one member does not narrow a key for the others', async () => {
    const anyOf = [{ properties: { n: { const: 1 } } }, { required: ['note'] }];
    expect(sentBy(await fromServer(object({ n: number, note: text }, { anyOf }))).properties.n).toEqual(number);
  });

  test("strict mode does not quietly close a member's open keys", () => {
    const open = { anyOf: [members[0], { type: 'object', additionalProperties: text }] };
    expect(() => adopted(open, { strict: true })).toThrow(/open keys at input, .*strict: false/);
  });
});

describe('a key that the API refuses', () => {
  test.each([
    ['sipariş', 'siparis'],
    ['filter[id]', 'filter_id'],
    ['$top', 'top'],
    ['order id', 'order_id'],
    ['k'.repeat(65), 'k'.repeat(64)],
    ['注文', 'key_266125dd'],
    ['', 'key_e3b0c442'],
  ])('%j is %j for Claude, and itself for the tool', async (key, alias) => {
    const schema = object({ [key]: { enum: ['Gift'] } }, { required: [key] });
    const inputSchema = z.object({ [key]: z.enum(['Gift']) });
    const runnable = betaZodTool({ name: 'refund', description: 'Refunds.', inputSchema, run: () => '' });
    const tools = [
      zodTool(inputSchema),
      adoptTool(runnable, { effect: 'read' }),
      await fromServer(schema, { strict: true }),
    ];

    for (const tool of tools) {
      expect(sentBy(tool)).toMatchObject({
        properties: { [alias]: { description: `(name: ${key})` } },
        required: [alias],
      });
      expect(await tool.parse({ [alias]: 'gift' })).toEqual({ [key]: 'Gift' });
      expect(await tool.parse({ [key]: 'Gift' })).toEqual({ [key]: 'Gift' });
      await expect((async () => tool.parse({ [key]: 'Gift', [alias]: 'Gift' }))()).rejects.toThrow('the same key');
    }
  });

  test('keys that look alike stay apart, in whatever order they are declared', async () => {
    const keys = ['amount€', 'amount$', 'amount'];
    const toolWith = (order) => fromServer(object(Object.fromEntries(order.map((key) => [key, number]))));
    const [tool, reversed] = [await toolWith(keys), await toolWith(keys.toReversed())];
    const input = Object.fromEntries(Object.keys(sentBy(tool).properties).map((alias, index) => [alias, index]));

    expect(tool.parse(input)).toEqual({ 'amount€': 0, amount$: 1, amount: 2 });
    expect(reversed.parse(input)).toEqual(tool.parse(input));
  });

  test('is renamed in unions, dependencies and examples, and not where the root recurs', async () => {
    const more = { anyOf: [{ required: ['é'] }, { required: ['next'] }], dependentRequired: { é: ['ü'] } };
    const schema = object({ é: text, ü: text, next: { $ref: '#' } }, { ...more, additionalProperties: false });
    const tool = await fromServer(schema, { input_examples: [{ é: '', ü: '' }] });
    const input = { e: '1', u: '2', next: { é: '3', ü: '4' } };

    expect(sentBy(tool)).toMatchObject({
      dependentRequired: { e: ['u'] },
      description: expect.stringContaining('["e"]'),
    });
    expect(tool.definition.input_examples).toEqual([{ e: '', u: '' }]);
    expect(ajv.validate(sentBy(tool), input)).toBe(true);
    expect(tool.parse(input)).toEqual({ é: '1', ü: '2', next: input.next });
  });
});

describe('strict mode', () => {
  const strictly = (a, beside = {}) => sentBy(adopted(object({ a }, beside), { strict: true })).properties.a;

  test.each([
    '^[a-z]{1,5000}$',
    '^\\d{257}$',
    '^a{1000,}$',
    '^([a-z]{1,63}\\.){1,9}$',
    '^.{1,20}$',
    '^(a[^,]){2}$',
    '^[\\s\\S]{3}$',
    '^[\\w-.]+$',
    '^[^]$',
    '^(?=a)',
  ])('describes the pattern %s, which zod still enforces', async (pattern) => {
    const tool = zodTool(z.object({ a: z.string().regex(new RegExp(pattern)) }));
    expect(sentBy(tool).properties.a).toEqual({ ...text, description: `(pattern: ${pattern})` });
    expect(await takes(tool, { a: '' })).toBe(false);
  });

  test.each(['^\\d{3}\\-\\d{4}$', '^[a-z.]{1,256}$', '^(?:ab){2}.+\\.{3}$', 'a\\{999\\}', '^[{9}]{9}[^,]*$'])(
    'keeps the pattern %s',
    (pattern) => expect(strictly({ ...text, pattern })).toEqual({ ...text, pattern }),
  );

  test.each([
    [
      { type: ['object', 'null'], properties: { b: text } },
      { type: ['object', 'null'], properties: { b: text }, additionalProperties: false },
    ],
    [{ type: ['string', 'null'], enum: ['x', null] }, { enum: ['x', null] }],
    [
      { ...text, enum: ['x', null] },
      { ...text, enum: ['x'] },
    ],
    [
      { anyOf: [text, number], pattern: '^x' },
      { anyOf: [text, number], description: '(pattern: ^x)' },
    ],
    [
      { ...number, format: 'date' },
      { ...number, description: '(format: date)' },
    ],
    [{ $ref: '#/definitions/b' }, text],
    [
      { allOf: [{ $ref: '#/definitions/b' }], description: 'Why' },
      { ...text, description: 'Why' },
    ],
  ])('reduces %j', (a, expected) => {
    expect(strictly(a, { definitions: { b: text } })).toEqual(expected);
  });

  const doubling = Array.from({ length: 40 }, (_, n) =>
    object({ b: { $ref: `#/$defs/${n + 1}` }, c: { $ref: `#/$defs/${n + 1}` } }),
  );
  test.each([
    [{ type: 'array', items: [text] }, /a tuple at input\.a,/],
    [{ enum: [{ b: 1 }] }, /a fixed object or list at input\.a,/],
    [{ const: [1] }, /a fixed object or list at input\.a,/],
    [{ ...text, enum: [1] }, /a schema that nothing fits at input\.a,/],
    [object({}, { required: ['b'] }), /a required key with no schema at input\.a\.b,/],
    [{ $ref: '#' }, /a recursive schema at input\.a/],
    [{ $ref: '#/$defs/0' }, /over 10000 parts/],
  ])('refuses %j, which works without it', (a, message) => {
    const beside = { $defs: { ...[...doubling, text] } };
    expect(() => strictly(a, beside)).toThrow(new RegExp(`${message.source}.*strict: false`));
    sentBy(adopted(object({ a }, beside)));
  });
});

describe('an adopted tool', () => {
  const unchecked = (inputSchema, fields = {}, rules = { effect: 'read' }) =>
    adoptTool(betaTool({ name: 'refund', description: 'Refunds.', inputSchema, run: () => '', ...fields }), rules);

  test('that checks nothing itself is held to its schema', async () => {
    const tool = unchecked(object({ usd: { ...number, maximum: 50 } }));

    expect([await takes(tool, { usd: 50 }), await takes(tool, { usd: 5_000 })]).toEqual([true, false]);
  });

  test('that writes is refused if nothing can check its inputs', () => {
    const schema = object({ usd: { $ref: 'money.json' } });
    const write = { effect: 'at-most-once', approval: 'none' };
    const runnable = { name: 'refund', input_schema: schema, run: () => '' };

    expect(() => unchecked(schema, {}, write)).toThrow(/Tool "refund".*money\.json/s);
    expect(unchecked(schema).parse({ usd: 5 })).toEqual({ usd: 5 });
    expect(() => adoptTool({ ...runnable, parse: z.object({ usd: z.number() }).parse }, write)).not.toThrow();
  });

  test('that checks nothing itself is held to the rules that moved into a description', async () => {
    const either = unchecked(object({ a: text, b: text }, { anyOf: [{ required: ['a'] }, { required: ['b'] }] }));
    const long = unchecked(object({ a: { ...text, pattern: '^x{1,999}$' } }), { strict: true });

    for (const tool of [either, long]) expect(await tool.parse({ a: 'x' })).toEqual({ a: 'x' });
    expect([await takes(either, {}), await takes(long, { a: 'y' })]).toEqual([false, false]);
  });

  test('is otherwise left to its own parse', async () => {
    const inputSchema = z.object({ a: z.coerce.number().default(1) });
    const runnable = betaZodTool({ name: 'refund', description: 'Refunds.', inputSchema, strict: true, run: () => '' });

    expect(await adoptTool(runnable, { effect: 'read' }).parse({ a: '2' })).toEqual({ a: 2 });
  });
});

describe('a schema that the API takes', () => {
  test('is sent as it was written', async () => {
    const schema = {
      properties: {
        a: { $ref: '#/definitions/a' },
        b: { ...text, nullable: true, 'x-unit': 'kg' },
        c: object({ sipariş: text }, { dependencies: { sipariş: ['d'] } }),
      },
      definitions: { a: { oneOf: [text, number] } },
      type: 'object',
    };
    for (const tool of [adopted({ ...draft(7), ...schema }), await fromServer({ ...draft(7), ...schema })]) {
      expect(JSON.stringify(tool.definition)).toBe(JSON.stringify({ name: 'refund', input_schema: schema }));
    }
  });

  test('is reduced for strict mode as in the first release', () => {
    const schema = object(
      { a: { title: 'A', ...number, minimum: 0, exclusiveMinimum: true, nullable: true } },
      { id: 'x' },
    );
    expect(JSON.stringify(sentBy(adopted(schema, { strict: true })))).toBe(
      '{"type":"object","description":"(id: x)","properties":{"a":{"type":"number","description":"(title: A, minimum: 0, exclusiveMinimum: true, nullable: true)"}},"additionalProperties":false}',
    );
  });
});

describe('other copies of zod', () => {
  const inputOf = (zod) =>
    zod
      .object({
        order: zod.string().min(4).describe('The order'),
        note: zod.string().describe('Why').optional(),
        lines: zod.array(zod.object({ sku: zod.enum(['A']).meta({ description: 'The item' }) })).describe('What'),
        speed: zod.union([zod.literal(1).describe('Slow'), zod.literal(2)]).default(1),
      })
      .describe('A refund');

  test.each([false, true])("zod 3.25's zod/v4 gives what zod 4 gives, with strict: %s", async (strict) => {
    const tool = zodTool(inputOf(z325), { strict });

    expect(sentBy(tool)).toEqual(sentBy(zodTool(inputOf(z), { strict })));
    expect(JSON.stringify(tool.definition)).toMatch(/The order.*Why.*The item.*Slow/);
    await expect(tool.parse({ order: '1', lines: [] })).rejects.toThrow(/4 characters.*order/s);
  });

  test('descriptions are kept where copies are mixed', () => {
    const input = z.object({ a: z325.string().describe('Old'), b: mini.string().check(mini.describe('Small')) });
    expect(sentBy(zodTool(input)).properties).toMatchObject({ a: { description: 'Old' }, b: { description: 'Small' } });
  });

  test.each([z, z325])('a root with an id is still an object: %#', (zod) => {
    const input = zod.object({ a: zod.string() }).meta({ id: 'Refund', description: 'A refund' });
    expect(sentBy(zodTool(input, { strict: false }))).toEqual(
      object({ a: text }, { required: ['a'], description: 'A refund' }),
    );
  });

  test('so is what wraps a schema with an id', () => {
    const input = z.object({ a: z.string() }).meta({ id: 'Wrapped' }).optional();
    expect(sentBy(zodTool(input, { strict: false }))).toEqual(object({ a: text }, { required: ['a'] }));
  });

  test.each([
    [classic3.object({}), /import z from 'zod\/v4'/],
    [z.object({ a: classic3.string() }), /import z from 'zod\/v4'/],
    [mini.object({}), /not zod\/mini/],
    [z.any(), /must take an object/],
  ])('what cannot be read is refused with the remedy: %#', (input, message) => {
    expect(() => zodTool(input, { strict: false })).toThrow(message);
  });
});
