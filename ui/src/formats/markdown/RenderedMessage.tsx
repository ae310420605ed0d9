import clsx from "clsx";
import { useMemo, type ReactElement, type ReactNode } from "react";
import { blocksOf, quoteOf } from "./blocks";
import { Content } from "./Content";
import prose from "./Prose.module.css";

interface Props {
  /** As the engine renders Markdown. */
  html: string;
  /** A button to put beside each top-level block, given that block's text. */
  aside?: (quote: string) => ReactNode;
}

/** A message in Markdown, at the size of the text around it. */
export function RenderedMessage({ html, aside }: Props): ReactElement {
  const blocks = useMemo(() => blocksOf(html), [html]);
  return (
    <div className={clsx(prose.prose, prose.message, aside && prose.withAside)}>
      {blocks.map((block) => (
        <div key={block.key} className={prose.block}>
          <Content block={block} />
          {aside && <span className={prose.aside}>{aside(quoteOf(block.node))}</span>}
        </div>
      ))}
    </div>
  );
}
