import { memo, useMemo, type ReactElement } from "react";
import type { MarkdownPreview, Versions } from "../../host";
import type { ViewProps } from "../format";
import { slots } from "../slots";
import { anchorsIn, blocksOf, quoteOf, type Block } from "./blocks";
import { Content } from "./Content";
import { Page } from "./Page";
import prose from "./Prose.module.css";

export function MarkdownView({ page: { html, toc }, view }: { page: MarkdownPreview; view: ViewProps }): ReactElement {
  const blocks = useMemo(() => blocksOf(html), [html]);
  const anchors = useMemo(() => anchorsIn(blocks.map(({ node }) => node)), [blocks]);
  const drawBlock = (block: Block): ReactElement => <Commentable block={block} versions={view.versions} />;
  return (
    <Page view={view} blocks={blocks} anchors={anchors} toc={toc} className={prose.withAside} drawBlock={drawBlock} />
  );
}

const Commentable = memo(function Commentable({ block, versions }: { block: Block; versions: Versions }): ReactElement {
  const { session, path } = versions;
  const [line, lines] = block.lines ?? [null, 0];
  return (
    <>
      <Content block={block} />
      <span className={prose.aside}>
        <slots.CommentButton anchor={{ session, path, line, lines, place: null, quote: quoteOf(block.node) }} />
      </span>
    </>
  );
});
