import { createContext, useContext, useEffect, useEffectEvent, type ComponentType } from "react";
import type { Anchor } from "../data";
import type { CompareOptions, PageRequest, ComparisonPage, Verdict, Versions } from "../host";

/** A format's entry in the registry. */
export interface Format {
  /** As formats.json has it. */
  label: string;
  /** One version of a file. */
  View: ComponentType<ViewProps>;
  /** What changed between two versions, in the format's own terms. */
  comparison?: ViewOption;
}

/** A view that the review offers for a file, besides its lines. */
export interface ViewOption {
  label: string;
  View: ComponentType<ViewProps>;
  /** Set if it walks changes of its own, to what can be decided in it. Other views get the current change above them. */
  decides?: "parts" | "file";
  /** What it asks for first, if it shows a comparison. */
  firstPage?: PageRequest;
  /** The file may well be something else, so it does not open in this form. */
  isGuess?: boolean;
}

/** What every view of a file in its own format is given. A view fills its flex parent. */
export interface ViewProps {
  /** Keeps its identity for as long as the view lives. */
  versions: Versions;
  /** Grows whenever the file may have changed. */
  revision: number;
  /** The first page of its comparison, if that was fetched ahead. */
  firstPage?: ComparisonPage;
  /** What the user has chosen for this file, in any of its views. */
  reading: CompareOptions;
  onReading: (change: Partial<CompareOptions>) => void;
  /**
   * Decides differences, and tells the user how it went. It resolves once the file has been read again.
   * Null where nothing can be decided.
   */
  onDecide: ((verdict: Verdict, ids: string[]) => Promise<void>) | null;
  /** Switches to the lines. Called unasked, with the reason, when the file cannot be read in this form. */
  onShowText: (reason?: string) => void;
  /** Opens another file of the workspace. */
  onOpen: (path: string) => void;
  /** Called once the file is on screen. */
  onShown: () => void;
}

/** How a view with a current change of its own answers the review's keys. */
export interface ChangeNavigator {
  /** J and K. False when there is no further change in that direction, and the review moves to another file. */
  step: (by: 1 | -1) => boolean;
  /** A and R. A change that is off screen is scrolled into view instead of being decided. */
  decide: (verdict: Verdict) => void;
  /** C. */
  anchor: () => Anchor | null;
}

export const ChangeNavigatorContext = createContext<(navigator: ChangeNavigator | null) => void>(() => {});

export function useChangeNavigator(navigator: ChangeNavigator): void {
  const register = useContext(ChangeNavigatorContext);
  const current = useEffectEvent(() => navigator);
  useEffect(() => {
    register({
      step: (by) => current().step(by),
      decide: (verdict) => current().decide(verdict),
      anchor: () => current().anchor(),
    });
    return () => register(null);
  }, [register]);
}
