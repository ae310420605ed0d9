import mermaid from "mermaid";

export interface Job {
  text: string;
  dark: boolean;
}

export type Drawn = { svg: string; width?: number } | { problem: string };

self.onmessage = ({ data: { text, dark } }: MessageEvent<Job>) => {
  mermaid.initialize({ securityLevel: "strict", theme: dark ? "dark" : "default" });
  mermaid.render("diagram", text).then(
    ({ svg, width }) => self.postMessage({ svg, width } satisfies Drawn),
    (error: unknown) => self.postMessage({ problem: error instanceof Error ? error.message : String(error) }),
  );
};
