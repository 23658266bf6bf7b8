import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import MarkdownIt from 'markdown-it';

export const ROOT = join(__dirname, '../..');

export const PAGES = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)]
  .filter((page) => page.endsWith('.md'))
  .map((page) => ({ page, text: readFileSync(join(ROOT, page), 'utf8') }));

export const EXAMPLES = PAGES.flatMap(({ page, text }) =>
  new MarkdownIt()
    .parse(text, {})
    .filter(({ type, info }) => type === 'fence' && /^(ts|tsx|js|typescript|javascript)$/.test(info))
    .map(({ map, info, content }) => ({ page, line: map[0] + 2, extension: info === 'tsx' ? 'tsx' : 'ts', content })),
);
