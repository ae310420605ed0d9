import { tokenize } from "./tokenize";

export interface Job {
  text: string;
  language: string;
}

self.onmessage = ({ data }: MessageEvent<Job>) => {
  tokenize(data.text, data.language).then(
    (lines) => self.postMessage(lines),
    () => self.postMessage(null),
  );
};
