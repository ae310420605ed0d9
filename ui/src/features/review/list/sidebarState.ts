import { createContext } from "react";
import { createStore, type StoreApi } from "zustand";
import type { ReviewModel } from "../state/model";

export interface SidebarState {
  filter: string;
  /** Where the filter's text is looked for, besides the files' names. */
  within: "changes" | "project";
  /** The keys of the folders that are closed, and of the shortened lists that are shown whole. */
  toggled: ReadonlySet<string>;
  /** The key of the row that the keyboard is on. */
  active: string | null;
  /** A group's decision is on its way, so the other groups' rows are about to change. */
  isDeciding: boolean;
}

const stores = new WeakMap<ReviewModel, StoreApi<SidebarState>>();

export function sidebarOf(model: ReviewModel): StoreApi<SidebarState> {
  const store =
    stores.get(model) ??
    createStore<SidebarState>(() => ({
      filter: "",
      within: "changes",
      toggled: new Set(),
      active: null,
      isDeciding: false,
    }));
  stores.set(model, store);
  return store;
}

/** From this width of the review, its list stands beside the code, which then still has 80 columns. */
export const BESIDE_WIDTH = 980;

/** Whether the list stands beside the code, and not above it. */
export const IsBesideContext = createContext(false);
