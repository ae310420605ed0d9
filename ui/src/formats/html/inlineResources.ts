import type { Preview } from "../../host";
import { previewLabel } from "../label";
import { isWebAddress, readMedia, resolvePath, type FileVersion } from "../parts/media";

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
/** Images and style sheets of the workspace that one page may bring in. */
const MAX_FILES = 100;

/** What has been read for a page, by path, so that only what has changed is sent again. */
export type FileCache = Map<string, { stamp: string | null; preview: Preview | null }>;

/** A sanitised page with the files that it names inside it, since its frame can fetch nothing. */
export async function inlineResources(
  html: string,
  origin: FileVersion,
  known: FileCache,
  signal: AbortSignal,
): Promise<string> {
  const page = new DOMParser().parseFromString(`<!doctype html>${html}`, "text/html");
  const asked = new Set<string>();
  const read = async (address: string | null, fits: (path: string) => boolean): Promise<Preview | null> => {
    const path = resolvePath(origin.versions.path, address ?? "");
    if (path === null || !fits(path)) return null;
    if (!asked.has(path)) {
      if (asked.add(path).size > MAX_FILES) return null;
      const file = { versions: { ...origin.versions, path }, age: origin.age };
      const media = await readMedia({ ...file, encoding: null, known: known.get(path)?.stamp ?? null }, signal).catch(
        () => undefined,
      );
      if (media && media.stamp !== known.get(path)?.stamp) known.set(path, media);
    }
    return known.get(path)?.preview ?? null;
  };

  // The engine leaves a `rel` only on what a browser would not apply.
  page.querySelectorAll("link[rel], link[disabled]").forEach((link) => link.remove());
  for (const link of page.querySelectorAll("link")) {
    const sheet = await read(link.getAttribute("href"), (path) => /\.css$/i.test(path));
    const style = page.createElement("style");
    style.media = link.media;
    // Escaped as CSS, so that it cannot end its element.
    if (sheet?.kind === "text") style.textContent = sheet.text.replaceAll("<", "\\3c ");
    link.replaceWith(style);
  }
  for (const image of page.querySelectorAll("img")) {
    const address = image.getAttribute("src");
    if (address?.startsWith("data:")) continue;
    const file = await read(address, (path) => previewLabel(path) === "Image");
    if (file?.kind === "image" && file.address) {
      image.setAttribute("src", file.address);
    } else {
      image.removeAttribute("src");
      image.alt ||= "Image not loaded";
      image.style.outline = "1px dashed #939ca8";
    }
  }
  for (const link of page.querySelectorAll("a[href]")) {
    const address = link.getAttribute("href") ?? "";
    if (address.startsWith("#")) {
      link.setAttribute("href", `about:srcdoc${address}`);
      continue;
    }
    // What would open a new window goes to the browser. With `_blank`, WebKit would also connect to the site itself.
    if (isWebAddress(address)) link.setAttribute("target", "browser");
    else link.removeAttribute("href");
    link.setAttribute("title", address);
  }

  page.head.prepend(
    Object.assign(page.createElement("meta"), { httpEquiv: "Content-Security-Policy", content: POLICY }),
  );
  return `<!doctype html>${page.documentElement.outerHTML}`;
}
