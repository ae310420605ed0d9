import { useState, type ReactElement, type ReactNode } from "react";
import type { PreviewProblem } from "../../host";
import { Button, EncodingMenu, Notice, showText as visible } from "../../shared";

interface Props {
  problems: PreviewProblem[];
  encoding: string | undefined;
  onEncoding: (encoding: string) => void;
  showText: ReactNode;
}

export function Problems({ problems, encoding, onEncoding, showText }: Props): ReactElement {
  const [listed, setListed] = useState(false);
  const undecoded = problems.find(({ code }) => code === "encoding");
  const others = problems.filter((problem) => problem !== undecoded);
  const more = others.length > 1 && (
    <Button variant="quiet" aria-expanded={listed} onClick={() => setListed(!listed)}>
      {listed ? "Fewer" : "Show all"}
    </Button>
  );
  return (
    <>
      {(undecoded || encoding) && (
        <Notice
          tone={undecoded ? "warning" : "info"}
          actions={<EncodingMenu encoding={encoding} onChange={onEncoding} />}
        >
          {undecoded?.message ?? `Read as ${encoding}. The file’s bytes stay as they are.`}
        </Notice>
      )}
      {others.length > 0 && (
        <Notice
          tone="warning"
          actions={
            <>
              {more}
              {showText}
            </>
          }
        >
          {(listed ? others : others.slice(0, 1)).map(({ message }, index) => (
            <div key={index}>{visible(message)}</div>
          ))}
        </Notice>
      )}
    </>
  );
}
