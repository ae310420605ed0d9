// All that the rest of the window knows of formats.

export { ChangeNavigatorContext, type ViewOption, type ChangeNavigator } from "./format";
export { previewLabel } from "./label";
export { RenderedMessage } from "./markdown/RenderedMessage";
export { FromEndContext, sayDecided, sayOutOfSight } from "./parts/changeNavigation";
export { openInApplication } from "./parts/Unshown";
export { VerdictButtons } from "./parts/VerdictButtons";
export { firstPageOf, viewOptionsOf } from "./registry";
export { slots } from "./slots";
