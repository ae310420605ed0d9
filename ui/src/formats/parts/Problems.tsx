import { useState, type ReactElement, type ReactNode } from "react";
import type { PreviewProblem } from "../../host";
import { Button, EncodingMenu, Notice } from "../../shared";
import { showText as visible } from "../../shared/text";
import type { ViewProps } from "../format";

type View = Pick<ViewProps, "reading" | "onReading">;

export function ViewEncodingMenu({ view: { reading, onReading } }: { view: View }): ReactElement {
  return <EncodingMenu encoding={reading.encoding ?? undefined} onChange={(encoding) => onReading({ encoding })} />;
}

interface Props {
  problems: PreviewProblem[];
  view: View;
  showText: ReactNode;
}

export function Problems({ problems, view, showText }: Props): ReactElement {
  const { encoding } = view.reading;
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
        <Notice tone={undecoded ? "warning" : "info"} actions={<ViewEncodingMenu view={view} />}>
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
