import { join } from 'node:path';
import manifest from '../../../package.json';
import { compile } from '../../manual/compile';
import { EXAMPLES, PAGES, ROOT } from '../../manual/examples';

const ENTRIES = Object.entries(manifest.exports).flatMap(([path, { types }]) =>
  types ? [{ name: `holdline${path.slice(1)}`, file: join(ROOT, types) }] : [],
);

const planted = (page, content) => ({ page, line: 1, extension: 'ts', content });
const PLANTED = [
  planted('entries', ENTRIES.map(({ name }) => `import '${name}';`).join('\n')),
  planted('wrong-option', `import { defineAgent } from 'holdline';\ndefineAgent({ /* … */ followUp: true });`),
  // A page of the manual declares `tier`.
  planted('wrong-start', `client.start({ agent: 'support', principal: { id: 'ada', tier: 'tin' } });`),
  planted('wrong-update', `chat.updatePrincipal({ tier: 'tin' });`),
  planted(
    'wrong-use',
    `(({ principal }) => principal.tier === 'tin') satisfies import('holdline').AgentOptions['notify'];`,
  ),
];

let program, problems;
beforeAll(() => {
  ({ program, problems } = compile([...EXAMPLES, ...PLANTED]));
}, 180_000);

test("the manual's examples compile", () => {
  expect(EXAMPLES.length).toBeGreaterThan(25);
  expect(problems.filter((problem) => !problem.startsWith('wrong-'))).toEqual([]);
});

test("a mistake is found at its line, in a principal's own field too", () => {
  const found = problems.filter((problem) => problem.startsWith('wrong-')).map((problem) => problem.split(' ')[0]);
  expect(found).toEqual(['wrong-option:2', 'wrong-start:1', 'wrong-update:1', 'wrong-use:1']);
});

test('each of our types and errors that the manual names is exported', () => {
  const checker = program.getTypeChecker();
  const exportsOf = (file) => checker.getExportsOfModule(checker.getSymbolAtLocation(file)).map(({ name }) => name);
  const ours = program.getSourceFiles().filter(({ fileName }) => fileName.startsWith(join(ROOT, 'dist')));
  const exported = ENTRIES.flatMap(({ file }) => exportsOf(program.getSourceFile(file)));
  const named = PAGES.flatMap(({ text }) => text.match(/(?<=`)[A-Z][a-z]\w+(?=[`<[])/g) ?? []);

  const ourNames = ours.flatMap(exportsOf).filter((name) => named.includes(name));
  expect(ourNames).toContain('Ruling');
  expect(ourNames.filter((name) => !exported.includes(name))).toEqual([]);
});

test('each example that decides in the name of staff passes roles', () => {
  const deciding = EXAMPLES.filter(({ content }) => /\bt\.decide\(|\.decide\(.*\bby:/.test(content));
  expect(deciding).not.toEqual([]);
  for (const { content } of deciding) expect(content).toMatch(/roles:|operator: true/);
});
