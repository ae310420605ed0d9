import { call, type OsText, type SessionId } from "../host";
import { toast, toastError } from "../shared";
import { quotePaths } from "../shared/quotePaths";
import { showPath } from "../shared/text";

const MAX_IMAGE_MIB = 32;

/** What a paste should type: the clipboard's text or, failing that, the path of a file that now holds its image. */
export async function readClipboard(session: SessionId): Promise<string> {
  const text = await navigator.clipboard.readText();
  if (text) return text;
  for (const item of await navigator.clipboard.read()) {
    const type = item.types.find((type) => type.startsWith("image/"));
    if (!type) continue;
    const base64 = await toBase64(await item.getType(type));
    return quotePaths([await call("save_pasted", { session, base64 })]);
  }
  return "";
}

function toBase64(image: Blob): Promise<string> {
  if (image.size > MAX_IMAGE_MIB << 20) {
    throw new Error(`The image is over ${MAX_IMAGE_MIB} MiB. Save it as a file, and drop that on the terminal.`);
  }
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^.*,/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(image);
  });
}

export function copyText(text: string, confirmation?: string): void {
  navigator.clipboard.writeText(text).then(() => confirmation && toast(confirmation), toastError);
}

export function copyPath(path: OsText): void {
  if (path.includes("\0")) {
    return toastError(new Error(`${showPath(path)} is not valid UTF-8, so the clipboard cannot hold it.`));
  }
  copyText(path, `Copied ${showPath(path)}`);
}
