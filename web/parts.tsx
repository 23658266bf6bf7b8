import MarkdownIt from 'markdown-it';
import type { ComponentChildren } from 'preact';
import { useMemo } from 'preact/hooks';

export const isSafeLink = (url: string) => /^(https?:\/\/|mailto:)/i.test(url);

// Raw HTML is off by default. An image would be fetched without a click, and could carry data away in its address.
const markdown = new MarkdownIt({ breaks: true }).disable('image');
markdown.validateLink = isSafeLink;
markdown.renderer.rules.link_open = (tokens, index, options, _env, renderer) => {
  tokens[index]?.attrSet('target', '_blank');
  tokens[index]?.attrSet('rel', 'noreferrer');
  return renderer.renderToken(tokens, index, options);
};

export function Markdown({ text }: { text: string }) {
  return <div class="markdown" dangerouslySetInnerHTML={{ __html: useMemo(() => markdown.render(text), [text]) }} />;
}

/** An empty, loading or failed view. */
export function Placeholder({
  title,
  error,
  children,
}: {
  title?: string;
  error?: string;
  children?: ComponentChildren;
}) {
  return (
    <div class="placeholder">
      {title && <h2>{title}</h2>}
      {children}
      {error ? <Feedback error={error} /> : !title && <p role="status">Loading…</p>}
    </div>
  );
}

export function Feedback({ error, queued }: { error?: string; queued?: boolean }) {
  if (error)
    return (
      <p class="error" role="alert">
        {error}
      </p>
    );
  return queued ? (
    <p class="muted" role="status">
      Saved. It takes effect as soon as the service is back.
    </p>
  ) : null;
}
