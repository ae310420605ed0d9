import { Image } from "lucide-react";
import { Fragment, createElement, memo, type ReactElement, type ReactNode } from "react";
import { openLink, showText } from "../../engine";
import { TokenLine } from "../../highlight";
import { toastError } from "../../shared";
import { useTokens } from "../parts/useTokens";
import { anchorOf, type Block } from "./blocks";
import styles from "./Prose.module.css";

/** Of any other element, only the content is drawn. */
const TAGS = new Set(
  `h1 h2 h3 h4 h5 h6 p div span blockquote pre code kbd samp ul ol li dl dt dd table caption thead tbody tr th td
   em i strong b del s strike ins u mark small sub sup q cite abbr details summary figure figcaption center`.split(
    /\s+/,
  ),
);
/** White space between their children is not content. */
const TABLE_PARTS = new Set(["table", "thead", "tbody", "tr"]);

type Jump = (anchor: string) => void;

/**
 * Draws sanitised HTML as React elements. No address, id or style of the file's reaches the page, so nothing in it
 * can navigate, fetch, or pass for a part of the window.
 */
export const Content = memo(
  function Content({ block, onJump }: { block: Block; onJump: Jump }): ReactNode {
    return draw(block.node, onJump);
  },
  (before, after) => before.block.key === after.block.key,
);

function draw(node: Node, onJump: Jump): ReactNode {
  if (!(node instanceof Element)) return node.textContent;
  const tag = node.localName;
  const attribute = (name: string): string | undefined => node.getAttribute(name) ?? undefined;

  if (tag === "br" || tag === "hr") return createElement(tag);
  if (tag === "input") return <input type="checkbox" checked={node.hasAttribute("checked")} disabled readOnly />;
  if (tag === "img") {
    return (
      <span className={styles.image} title="Images are not loaded">
        <Image size={13} />
        {attribute("alt") || attribute("src") || "Image"}
      </span>
    );
  }
  if (tag === "pre" && node.childNodes.length === 1 && node.firstElementChild?.localName === "code") {
    const language = node.firstElementChild.className.replace("language-", "").replace(/,.*/, "");
    return <CodeBlock text={node.textContent.replace(/\n$/, "")} language={language} />;
  }

  const inside = TABLE_PARTS.has(tag) ? node.children : node.childNodes;
  const children = Array.from(inside, (child, index) => <Fragment key={index}>{draw(child, onJump)}</Fragment>);
  if (tag === "a") {
    return (
      <Link href={attribute("href")} anchor={anchorOf(node)} onJump={onJump}>
        {children}
      </Link>
    );
  }
  if (!TAGS.has(tag)) return children;
  const props = {
    "data-anchor": anchorOf(node),
    "data-class": attribute("class"),
    "data-align": attribute("align") ?? /left|center|right/.exec(attribute("style") ?? "")?.[0],
    title: attribute("title"),
    start: attribute("start"),
    colSpan: attribute("colspan"),
    rowSpan: attribute("rowspan"),
    open: node.hasAttribute("open") || undefined,
  };
  return createElement(tag, props, children);
}

function Link(props: { href?: string; anchor?: string; onJump: Jump; children: ReactNode }): ReactElement {
  const { href = "", anchor, onJump, children } = props;
  const outside = /^(https?|mailto):/i.test(href);
  if (!outside && !href.startsWith("#")) {
    return (
      <span data-anchor={anchor} className={href && styles.reference} title={showText(href)}>
        {children}
      </span>
    );
  }
  const follow = (): void => {
    if (outside) openLink(href).catch(toastError);
    else onJump(new URLSearchParams(`anchor=${href.slice(1)}`).get("anchor") ?? "");
  };
  return (
    <a
      role="link"
      tabIndex={0}
      data-anchor={anchor}
      title={outside ? showText(href) : undefined}
      onClick={follow}
      onKeyDown={(event) => event.key === "Enter" && follow()}
    >
      {children}
    </a>
  );
}

function CodeBlock({ text, language }: { text: string; language: string }): ReactElement {
  const lines = useTokens(text, language)?.map((tokens, index) => (
    <Fragment key={index}>
      {index > 0 && "\n"}
      <TokenLine tokens={tokens} />
    </Fragment>
  ));
  return (
    <pre>
      <code>{lines ?? text}</code>
    </pre>
  );
}
