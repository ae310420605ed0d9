export type { Anchor } from "./anchor";
export { CommentButton } from "./CommentButton";
export { startComment } from "./CommentEditor";
export { LineComments, useFileComments } from "./LineComments";
