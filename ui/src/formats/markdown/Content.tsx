import { createElement, Fragment, memo, useContext, type ReactElement, type ReactNode } from "react";
import { openLink } from "../../host";
import { toastError } from "../../shared";
import { TokenLine } from "../../shared/highlight";
import { showText } from "../../shared/text";
import { decode, isWebAddress, resolvePath } from "../parts/media";
import { useTokens } from "../parts/useTokens";
import { anchorOf, type Block } from "./blocks";
import { Diagram } from "./Diagram";
import { LinkTargetsContext } from "./linkTargets";
import { Picture } from "./Picture";
import styles from "./Prose.module.css";

/** Of any other element, only the content is drawn. */
const TAGS = new Set(
  `h1 h2 h3 h4 h5 h6 p div span blockquote pre code kbd samp ul ol li dl dt dd table caption thead tbody tr th td
   em i strong b del s strike ins u mark small sub sup q cite abbr details summary figure figcaption center`.split(
    /\s+/,
  ),
);
const MATH_TAGS = new Set(
  `math mrow mi mn mo mtext mspace msub msup msubsup munder mover munderover mfrac msqrt mroot mtable mtr mtd mpadded
   mphantom mstyle mmultiscripts`.split(/\s+/),
);
const MATH_ATTRIBUTES = `display displaystyle scriptlevel mathvariant stretchy symmetric largeop movablelimits form
  lspace rspace minsize maxsize accent accentunder linethickness width`.split(/\s+/);
/** White space between their children is not content. */
const TABLE_PARTS = new Set(["table", "thead", "tbody", "tr"]);

/**
 * Draws sanitised HTML as React elements. No address, id or style of the file's reaches the page, so nothing in it
 * can navigate, fetch, or pass for a part of the window.
 */
export const Content = memo(
  function Content({ block }: { block: Block }): ReactNode {
    return draw(block.node);
  },
  (before, after) => before.block.key === after.block.key,
);

export function draw(node: Node): ReactNode {
  if (!(node instanceof Element)) return node.textContent;
  const tag = node.localName;
  const attribute = (name: string): string | undefined => node.getAttribute(name) ?? undefined;

  if (tag === "br" || tag === "hr") return createElement(tag);
  if (tag === "input")
    return <input aria-label="Done" type="checkbox" checked={node.hasAttribute("checked")} disabled readOnly />;
  if (tag === "img") {
    const width = Number(attribute("width")) || undefined;
    return <Picture address={attribute("src")} description={attribute("alt")} width={width} />;
  }
  const code = tag === "pre" && node.childNodes.length === 1 ? node.firstElementChild : null;
  if (code?.localName === "code") return drawCode(code);

  const children = drawInside(node);
  if (tag === "a") {
    return (
      <Link href={attribute("href")} anchor={anchorOf(node)}>
        {children}
      </Link>
    );
  }
  if (MATH_TAGS.has(tag)) {
    return createElement(tag, Object.fromEntries(MATH_ATTRIBUTES.map((name) => [name, attribute(name)])), children);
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

export function drawInside(element: Element): ReactNode[] {
  const inside = TABLE_PARTS.has(element.localName) ? element.children : element.childNodes;
  return Array.from(inside, (child, index) => <Fragment key={index}>{draw(child)}</Fragment>);
}

function drawCode(code: Element): ReactNode {
  const language = code.className.replace("language-", "").replace(/,.*/, "");
  const current = [...code.childNodes].filter((part) => part.nodeName !== "DEL").map((part) => part.textContent);
  const text = current.join("").replace(/\n$/, "");
  // Code with marks in it has those in place of colours.
  const isMarked = code.childElementCount > 0;
  const source = isMarked ? (
    <pre tabIndex={0}>
      <code>{drawInside(code)}</code>
    </pre>
  ) : (
    <CodeBlock text={text} language={language} />
  );
  return language.toLowerCase() === "mermaid" ? <Diagram text={text} source={source} showSource={isMarked} /> : source;
}

function Link(props: { href?: string; anchor?: string; children: ReactNode }): ReactElement {
  const { href = "", anchor, children } = props;
  const { origin, onJump, onOpen } = useContext(LinkTargetsContext);
  const path = origin && resolvePath(origin.versions.path, href);
  const follow = isWebAddress(href)
    ? () => void openLink(href).catch(toastError)
    : href.startsWith("#")
      ? onJump && (() => onJump(decode(href.slice(1))))
      : path && onOpen && (() => onOpen(path));
  if (!follow) {
    return (
      <span data-anchor={anchor} className={href && styles.reference} title={showText(href)}>
        {children}
      </span>
    );
  }
  return (
    <a
      role="link"
      tabIndex={0}
      data-anchor={anchor}
      title={href.startsWith("#") ? undefined : showText(path ?? href)}
      onClick={follow}
      onKeyDown={(event) => event.key === "Enter" && follow()}
    >
      {children}
    </a>
  );
}

export function CodeBlock({ text, language }: { text: string; language: string }): ReactElement {
  const lines = useTokens(text, language)?.map((tokens, index) => (
    <Fragment key={index}>
      {index > 0 && "\n"}
      <TokenLine tokens={tokens} />
    </Fragment>
  ));
  return (
    <pre tabIndex={0}>
      <code>{lines ?? text}</code>
    </pre>
  );
}
