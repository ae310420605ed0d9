import type { Format } from "../format";
import { PagedView } from "../paged/PagedView";

export const log: Format = { label: "Log", View: PagedView };
