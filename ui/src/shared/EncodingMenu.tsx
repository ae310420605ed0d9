import type { ReactElement } from "react";
import { Button } from "./Button";
import { Menu } from "./Menu";

/** Names from the Encoding Standard, with the scripts that people know them for. */
const ENCODINGS: [name: string, label: string][] = [
  ["UTF-8", "Unicode"],
  ["UTF-16LE", "Unicode, little-endian"],
  ["UTF-16BE", "Unicode, big-endian"],
  ["windows-1252", "Western (Latin-1)"],
  ["macintosh", "Western (old Macs)"],
  ["windows-1250", "Central European"],
  ["windows-1251", "Cyrillic"],
  ["KOI8-R", "Cyrillic (KOI8)"],
  ["windows-1253", "Greek"],
  ["windows-1254", "Turkish"],
  ["windows-1255", "Hebrew"],
  ["windows-1256", "Arabic"],
  ["windows-874", "Thai"],
  ["Shift_JIS", "Japanese"],
  ["EUC-JP", "Japanese (EUC)"],
  ["gb18030", "Chinese, simplified"],
  ["Big5", "Chinese, traditional"],
  ["EUC-KR", "Korean"],
];

interface Props {
  /** UTF-8 until one is chosen. */
  encoding: string | undefined;
  onChange: (encoding: string) => void;
}

export function EncodingMenu({ encoding = "UTF-8", onChange }: Props): ReactElement {
  const items = ENCODINGS.map(([name, label]) => ({
    label,
    detail: name,
    checked: name === encoding,
    onSelect: () => onChange(name),
  }));
  return <Menu align="end" trigger={<Button>Encoding…</Button>} items={items} />;
}
