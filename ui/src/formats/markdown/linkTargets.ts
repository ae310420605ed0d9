import { createContext } from "react";
import type { FileVersion } from "../parts/media";

/** What a document's links and images lead to. A message, which is in no file, has none of it. */
export interface LinkTargets {
  origin?: FileVersion;
  onJump?: (anchor: string) => void;
  onOpen?: (path: string) => void;
}

export const LinkTargetsContext = createContext<LinkTargets>({});

/** The images that the file holds itself, by their addresses in its HTML. */
export const PicturesContext = createContext<Record<string, string | undefined> | undefined>(undefined);
