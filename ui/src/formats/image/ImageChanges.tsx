import { ImageOff } from "lucide-react";
import { useCallback, useMemo, useState, type PointerEvent, type ReactElement, type ReactNode } from "react";
import type { ImagePreview, Preview } from "../../host";
import { clamp, count, EmptyState, Loading, Segmented, useCommands } from "../../shared";
import { usePromise } from "../../shared/usePromise";
import type { ViewProps } from "../format";
import { VERSION_LABELS, useVersions, VersionProblems } from "../parts/useVersions";
import type { Size } from "./camera";
import { MAX_COMPARED, overlay, type Overlay } from "./difference";
import styles from "./ImageChanges.module.css";
import { describeImage, Layer } from "./ImageView";
import { Viewer, type Pane } from "./Viewer";

const MODES = [
  { value: "beside", label: "Side by side" },
  { value: "swipe", label: "Swipe" },
  { value: "difference", label: "Difference" },
] as const;
type Mode = (typeof MODES)[number]["value"];

export function ImageChanges(view: ViewProps): ReactElement {
  const both = useVersions(view);
  return (
    <div className={styles.view} data-compare="image">
      {both ? <Compared old={imageIn(both[0])} now={imageIn(both[1])} /> : <Loading label="Reading the file" />}
      {both && <VersionProblems both={both} />}
    </div>
  );
}

function imageIn(preview: Preview | null): ImagePreview | undefined {
  return preview?.kind === "image" ? preview : undefined;
}

interface Props {
  old?: ImagePreview;
  now?: ImagePreview;
  /** Laid over the old and the new. */
  marks?: ReactNode[];
}

export function Compared({ old, now, marks }: Props): ReactElement {
  const [chosen, choose] = useState<Mode>("beside");
  const [cut, setCut] = useState(50);
  const comparable = Boolean(old?.address && now?.address);
  const mode = comparable ? chosen : "beside";
  const longest = (side: keyof Size): number =>
    Math.max(1, ...[old, now].map((image) => (image?.address ? image[side] : 0)));
  const [width, height] = [longest("width"), longest("height")];
  const size = { width, height };
  const difference = usePromise(
    useMemo(
      async () => (mode === "difference" && old && now ? overlay([old, now], { width, height }) : undefined),
      [mode, old, now, width, height],
    ),
  );
  useCommands(
    "Review",
    MODES.map(({ value, label }) => ({
      id: `image.${value}`,
      title: `Compare images: ${label.toLowerCase()}`,
      disabled: !comparable || value === mode,
      run: () => choose(value),
    })),
  );

  const [before, after] = [old, now].map((image, age) => {
    const label = VERSION_LABELS[age] ?? "";
    return {
      caption: (
        <span key={age} className={styles.caption}>
          <b data-age={age}>{label}</b> {image && !marks && describeImage(image)}
        </span>
      ),
      content: image?.address && (
        <>
          <Layer image={image} within={size} label={label} />
          {marks && (
            <div
              className={styles.whole}
              style={{ width: `${(100 * image.width) / width}%`, height: `${(100 * image.height) / height}%` }}
            >
              {marks[age]}
            </div>
          )}
        </>
      ),
      instead: image?.address ? undefined : <EmptyState icon={ImageOff} title={marks ? "No such page" : "Not drawn"} />,
    };
  }) as [Pane, Pane];

  const drag = (event: PointerEvent<HTMLElement>): void => {
    const { currentTarget: handle, pointerId } = event;
    event.stopPropagation();
    if (event.type === "pointerdown") handle.setPointerCapture(pointerId);
    const sheet = handle.hasPointerCapture(pointerId) && handle.parentElement?.getBoundingClientRect();
    if (sheet) setCut(clamp((100 * (event.clientX - sheet.left)) / sheet.width, 0, 100));
  };
  const swipe: Pane = {
    caption: [before.caption, after.caption],
    content: (
      <>
        <div className={styles.whole} style={{ clipPath: `inset(0 ${100 - cut}% 0 0)` }}>
          {before.content}
        </div>
        <div className={styles.whole} style={{ clipPath: `inset(0 0 0 ${cut}%)` }}>
          {after.content}
        </div>
        <div className={styles.handle} style={{ left: `${cut}%` }} onPointerDown={drag} onPointerMove={drag} />
      </>
    ),
  };
  const marked: Pane = {
    caption: describeDifference(difference, size),
    content: difference.value && <Canvas picture={difference.value.picture} />,
  };

  const tools = comparable && (
    <>
      <Segmented label="Comparison" value={mode} options={MODES} onChange={choose} />
      {mode === "swipe" && (
        <input
          type="range"
          aria-label="Position of the divider"
          className={styles.slider}
          value={cut}
          onChange={({ target }) => setCut(target.valueAsNumber)}
        />
      )}
    </>
  );
  const panes = { beside: [before, after], swipe: [swipe], difference: [marked] }[mode];
  return <Viewer size={size} panes={panes} thumbnail={after.content} tools={tools} />;
}

function Canvas({ picture }: { picture: ImageData }): ReactElement {
  const paint = useCallback(
    (canvas: HTMLCanvasElement | null) => canvas?.getContext("2d")?.putImageData(picture, 0, 0),
    [picture],
  );
  return <canvas ref={paint} className={styles.whole} width={picture.width} height={picture.height} data-pixels />;
}

function describeDifference(
  { value, error, isPending }: ReturnType<typeof usePromise<Overlay | undefined>>,
  size: Size,
): string {
  if (error) return "These images cannot be compared pixel by pixel.";
  if (isPending || !value) return "Comparing…";
  const share = (100 * value.changed) / (value.picture.width * value.picture.height);
  const reduced = size.width * size.height > MAX_COMPARED ? ", compared at 16 million pixels" : "";
  if (value.changed === 0) return `No pixel differs${reduced}`;
  const percent = share < 0.1 ? "under 0.1" : share.toFixed(1);
  return `${count(value.changed, "pixel differs", "pixels differ")} (${percent}%)${reduced}`;
}
