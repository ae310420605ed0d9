export const ENTER = "\r";
export const ESCAPE = "\x1b";
export const DOWN = "\x1b[B";
export const CTRL_C = "\x03";
export const CTRL_U = "\x15";
