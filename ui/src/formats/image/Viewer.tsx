import { Maximize, ZoomIn, ZoomOut } from "lucide-react";
import {
  useLayoutEffect,
  useRef,
  useState,
  type KeyboardEvent,
  type PointerEvent,
  type ReactElement,
  type ReactNode,
  type WheelEvent,
} from "react";
import { Button, IconButton, useCommands } from "../../shared";
import { keepFocusIn } from "../parts/focus";
import parts from "../parts/parts.module.css";
import { confined, fitted, panned, zoomed, type Camera, type Size } from "./camera";
import styles from "./Image.module.css";

export interface Pane {
  caption: ReactNode;
  /** Layers, which place themselves in percentages of `size`. */
  content: ReactNode;
  /** Takes the place of the content, where there is none to draw. */
  instead?: ReactNode;
}

interface Props {
  /** Large enough for every pane's image. */
  size: Size;
  /** They zoom and pan as one. */
  panes: Pane[];
  /** Shown small while only a part of the image is in view. */
  thumbnail: ReactNode;
  tools?: ReactNode;
}

const ZOOM_STEP = 1.5;
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-60, 0],
  ArrowRight: [60, 0],
  ArrowUp: [0, -60],
  ArrowDown: [0, 60],
};

export function Viewer({ size, panes, thumbnail, tools }: Props): ReactElement {
  const first = useRef<HTMLDivElement>(null);
  const [pane, setPane] = useState<Size>({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = first.current;
    if (!element) return;
    const measure = (): void => setPane({ width: element.clientWidth, height: element.clientHeight });
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);

  const [chosen, choose] = useState<Camera | null>(null);
  const fit = fitted(size, pane);
  const camera = chosen ? confined(chosen, size, pane) : fit;
  const { scale } = camera;
  const zoomTo = (wanted: number, offset?: { x: number; y: number }): void =>
    choose(zoomed(camera, wanted, fit.scale, offset));
  const [zoomIn, zoomOut] = [() => zoomTo(scale * ZOOM_STEP), () => zoomTo(scale / ZOOM_STEP)];
  const commands = [
    { id: "image.in", title: "Zoom in on the image", keys: "+", icon: ZoomIn, run: zoomIn },
    { id: "image.out", title: "Zoom out of the image", keys: "-", icon: ZoomOut, run: zoomOut },
    { id: "image.fit", title: "Fit the image", keys: "0", icon: Maximize, run: () => choose(null) },
    { id: "image.actual", title: "Show the image at its actual size", keys: "1", run: () => zoomTo(1) },
  ];
  useCommands("Review", commands);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const command = commands.find(({ keys }) => keys === event.key.replace("=", "+"));
    const arrow = ARROWS[event.key];
    if (command) command.run();
    else if (arrow) choose(panned(camera, ...arrow));
    else return;
    event.preventDefault();
  };
  const fromMiddle = ({ currentTarget, clientX, clientY }: WheelEvent | PointerEvent): { x: number; y: number } => {
    const { left, top, width, height } = currentTarget.getBoundingClientRect();
    return { x: clientX - left - width / 2, y: clientY - top - height / 2 };
  };
  const drag = useRef<{ camera: Camera; x: number; y: number }>(null);
  const gestures = {
    onWheel: (event: WheelEvent) => zoomTo(scale * Math.exp(-event.deltaY / 400), fromMiddle(event)),
    onDoubleClick: () => (scale > fit.scale ? choose(null) : zoomTo(Math.max(1, 2 * scale))),
    onPointerDown(event: PointerEvent) {
      if (event.button !== 0) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      drag.current = { camera, ...fromMiddle(event) };
    },
    onPointerMove(event: PointerEvent) {
      const [from, to] = [drag.current, fromMiddle(event)];
      if (from && chosen) choose(panned(from.camera, from.x - to.x, from.y - to.y));
    },
    onLostPointerCapture: () => void (drag.current = null),
  };

  const sheet = {
    left: Math.round(pane.width / 2 - camera.x * scale),
    top: Math.round(pane.height / 2 - camera.y * scale),
    width: size.width * scale,
    height: size.height * scale,
  };
  const overflows = sheet.width > pane.width || sheet.height > pane.height;
  const small = Math.min(112 / size.width, 84 / size.height);
  const inSmall = (length: number): number => (length * small) / scale;

  return (
    <div className={parts.frame}>
      <div className={parts.toolbar} onClick={keepFocusIn("[aria-label=Image]")}>
        {tools}
        <span className={parts.end}>
          <IconButton icon={ZoomOut} label="Zoom out" keys="-" disabled={scale <= fit.scale} onClick={zoomOut} />
          <Button variant="quiet" className={styles.zoom} title="Actual size" onClick={() => zoomTo(1)}>
            {`${Math.round(scale * 100)}%`}
          </Button>
          <IconButton icon={ZoomIn} label="Zoom in" keys="+" onClick={zoomIn} />
          <IconButton icon={Maximize} label="Fit" keys="0" onClick={() => choose(null)} />
        </span>
      </div>
      <div className={styles.panes} role="group" aria-label="Image" tabIndex={0} onKeyDown={onKeyDown}>
        {panes.map(({ caption, content, instead }, index) => (
          <figure key={index}>
            <div ref={index === 0 ? first : undefined} className={styles.pane} data-pans={overflows} {...gestures}>
              {instead ?? (
                <div className={styles.sheet} style={sheet} data-sheet data-coarse={scale >= 2}>
                  {content}
                </div>
              )}
              {overflows && index === panes.length - 1 && (
                <div className={styles.thumbnail} style={{ width: size.width * small, height: size.height * small }}>
                  {thumbnail}
                  <i
                    style={{
                      left: inSmall(-sheet.left),
                      top: inSmall(-sheet.top),
                      width: inSmall(pane.width),
                      height: inSmall(pane.height),
                    }}
                  />
                </div>
              )}
            </div>
            <figcaption className={parts.footer}>{caption}</figcaption>
          </figure>
        ))}
      </div>
    </div>
  );
}
