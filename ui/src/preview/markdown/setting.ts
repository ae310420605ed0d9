import { createContext } from "react";
import type { Origin } from "../media";

/** What a document's links and images lead to. A message, which is in no file, has none of it. */
export interface Setting {
  origin?: Origin;
  onJump?: (anchor: string) => void;
  onOpen?: (path: string) => void;
}

export const SettingContext = createContext<Setting>({});
