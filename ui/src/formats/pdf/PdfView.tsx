import { useVirtualizer } from "@tanstack/react-virtual";
import { ChevronDown, ChevronUp, ZoomIn, ZoomOut } from "lucide-react";
import { useEffect, useLayoutEffect, useMemo, useRef, useState, type ReactElement } from "react";
import { useEngineQuery } from "../../data";
import { count, formatNumber, IconButton } from "../../shared";
import type { ViewProps } from "../format";
import { FilePreview } from "../parts/FilePreview";
import { Frame } from "../parts/Frame";
import type { FileVersion } from "../parts/media";
import parts from "../parts/parts.module.css";
import styles from "./Pdf.module.css";
import { pagesWith, termsOf, wordsWith } from "./search";
import { placed, usePage } from "./usePage";

const GAP = 16;
/** A page fills the view up to this width, before any zoom. */
const READING_WIDTH = 900;
const ZOOMS = [0.5, 0.75, 1, 1.5, 2];

export function PdfView(view: ViewProps): ReactElement {
  return (
    <FilePreview
      {...view}
      draw={(preview) =>
        preview.kind === "document" && preview.sizes !== undefined && <Pages sizes={preview.sizes} view={view} />
      }
    />
  );
}

function Pages({ sizes, view: { versions, revision } }: { sizes: [number, number][]; view: ViewProps }): ReactElement {
  const scroller = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setRoom(entry?.contentRect.width ?? 0));
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, []);
  const [zoom, setZoom] = useState(ZOOMS.indexOf(1));
  const width = Math.max(100, Math.min(READING_WIDTH, room - 2 * GAP) * (ZOOMS[zoom] ?? 1));
  const heightOf = (index: number): number => (width * (sizes[index]?.[1] ?? 1)) / (sizes[index]?.[0] ?? 1);
  const list = useVirtualizer({
    count: room > 0 ? sizes.length : 0,
    getScrollElement: () => scroller.current,
    estimateSize: heightOf,
    gap: GAP,
    paddingStart: GAP,
    paddingEnd: GAP,
    overscan: 1,
  });
  useLayoutEffect(() => list.measure(), [list, width, sizes]);

  const [search, setSearch] = useState("");
  const [ordinal, setOrdinal] = useState(0);
  const terms = useMemo(() => termsOf(search), [search]);
  const { session, path, scope } = versions;
  const wanted = {
    session,
    path,
    options: { limit: sizes.length, encoding: null, for_window: false },
    scope: scope ?? undefined,
  };
  const read = useEngineQuery("preview_file", search === "" ? null : wanted, { version: revision, keepPrevious: true });
  const text = read.value?.kind === "document" ? read.value.text : undefined;
  const matches = useMemo(() => pagesWith(text ?? "", terms), [text, terms]);
  const sought = matches[ordinal];
  useEffect(() => {
    if (sought !== undefined) list.scrollToIndex(sought, { align: "start" });
  }, [list, sought]);
  const step = (by: 1 | -1): void => setOrdinal((ordinal + by + matches.length) % Math.max(1, matches.length));
  const tally = matches.length > 0 ? `${ordinal + 1} of ${count(matches.length, "page")}` : "No matches";

  const current = list.getVirtualItemForOffset((list.scrollOffset ?? 0) + 4 * GAP)?.index ?? 0;
  const version = useMemo<FileVersion>(() => ({ versions, revision, age: "new" }), [versions, revision]);
  const tools = (
    <>
      {terms.length > 0 && (
        <>
          <IconButton icon={ChevronUp} label="Previous match" keys="Shift+Enter" onClick={() => step(-1)} />
          <IconButton icon={ChevronDown} label="Next match" keys="Enter" onClick={() => step(1)} />
          <span role="status">{read.error?.message ?? (text === undefined ? "Searching…" : tally)}</span>
        </>
      )}
      <span className={parts.end}>
        {`Page ${formatNumber(current + 1)} of ${formatNumber(sizes.length)}`}
        <IconButton icon={ZoomOut} label="Zoom out" disabled={zoom === 0} onClick={() => setZoom(zoom - 1)} />
        <IconButton
          icon={ZoomIn}
          label="Zoom in"
          disabled={zoom === ZOOMS.length - 1}
          onClick={() => setZoom(zoom + 1)}
        />
      </span>
    </>
  );
  const onChange = (value: string): void => (setSearch(value), setOrdinal(0));
  return (
    <Frame search={{ label: "Search the text", value: search, onChange, onStep: step }} tools={tools}>
      <div ref={scroller} data-scroller role="document" tabIndex={0} className={`${parts.scroller} ${styles.desk}`}>
        <div className={styles.pages} style={{ width, height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ index, start, size }) => (
            <div key={index} className={styles.page} style={{ top: start, height: size }}>
              <Sheet {...{ version, width, terms }} number={index + 1} height={size} isSought={index === sought} />
            </div>
          ))}
        </div>
      </div>
    </Frame>
  );
}

interface SheetProps {
  version: FileVersion;
  number: number;
  width: number;
  height: number;
  terms: string[];
  isSought: boolean;
}

/** Its words lie unseen over the picture, so that they can be selected. */
function Sheet({ version, number, width, height, terms, isSought }: SheetProps): ReactElement {
  const { page, why } = usePage(version, number, width);
  const found = useMemo(() => wordsWith(page?.words.map(({ text }) => text) ?? [], terms), [page, terms]);
  const [first] = found;
  if (!page) return <p>{why}</p>;
  return (
    <>
      <img src={page.image.address ?? undefined} alt={`Page ${number}`} draggable={false} />
      {page.words.map(({ text, area }, index) => (
        <span
          key={index}
          ref={isSought && index === first ? centre : undefined}
          data-found={found.has(index) || undefined}
          style={{ ...placed(area), fontSize: area.height * height }}
        >{`${text} `}</span>
      ))}
    </>
  );
}

function centre(word: HTMLElement | null): void {
  const pane = word?.closest("[data-scroller]");
  if (!word || !pane) return;
  // After the page itself has been scrolled to.
  requestAnimationFrame(() => {
    pane.scrollTop += word.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 3;
  });
}
