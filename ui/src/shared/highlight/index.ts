export { highlight, MAX_HIGHLIGHT_LENGTH } from "./highlight";
export type { Token } from "./tokenize";
export { TokenLine } from "./TokenLine";
