export type * from "./protocol";
// Aliases do not survive the generation of the protocol's types.
export type HunkId = string;
export type SessionId = string;
export {
  call,
  local,
  onEvent,
  onReconnect,
  sendCalls,
  type Connection,
  type Method,
  type Params,
  type Reply,
} from "./connection";
export { openLink } from "./desktop";
export { EngineError, toEngineError } from "./error";
