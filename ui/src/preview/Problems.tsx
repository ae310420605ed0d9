import { ChevronDown } from "lucide-react";
import { useState, type ReactElement, type ReactNode } from "react";
import { showText as visible, type PreviewProblem } from "../engine";
import { Button, Menu, Notice } from "../shared";

const ENCODINGS = [
  ["UTF-8", "Unicode"],
  ["UTF-16LE", "Unicode, from Windows"],
  ["UTF-16BE", "Unicode, big-endian"],
  ["windows-1252", "Western"],
  ["macintosh", "Western, from old Macs"],
  ["windows-1250", "Central European"],
  ["windows-1251", "Cyrillic"],
  ["windows-1253", "Greek"],
  ["windows-1254", "Turkish"],
  ["windows-1255", "Hebrew"],
  ["windows-1256", "Arabic"],
  ["Shift_JIS", "Japanese"],
  ["GBK", "Simplified Chinese"],
  ["Big5", "Traditional Chinese"],
  ["EUC-KR", "Korean"],
] as const;

interface Props {
  problems: PreviewProblem[];
  encoding: string | null;
  onEncoding: (encoding: string | null) => void;
  showText: ReactNode;
}

export function Problems({ problems, encoding, onEncoding, showText }: Props): ReactElement {
  const [listed, setListed] = useState(false);
  const undecoded = problems.find(({ code }) => code === "encoding");
  const others = problems.filter((problem) => problem !== undecoded);
  const encodings = (
    <Menu
      align="end"
      trigger={
        <Button>
          Encoding <ChevronDown size={13} />
        </Button>
      }
      items={ENCODINGS.map(([name, label]) => ({
        label,
        detail: name,
        checked: name === (encoding ?? "UTF-8"),
        onSelect: () => onEncoding(name === "UTF-8" ? null : name),
      }))}
    />
  );
  const more = others.length > 1 && (
    <Button variant="quiet" aria-expanded={listed} onClick={() => setListed(!listed)}>
      {listed ? "Fewer" : "Show all"}
    </Button>
  );
  return (
    <>
      {(undecoded || encoding) && (
        <Notice tone={undecoded ? "warning" : "info"} actions={encodings}>
          {undecoded?.message ?? `Read as ${encoding}. The file itself is unchanged.`}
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
