import { Image } from "lucide-react";
import { useContext, useMemo, useState, type ReactElement } from "react";
import { showText } from "../../shared/text";
import { previewLabel } from "../label";
import { resolvePath, useMedia, type FileVersion } from "../parts/media";
import { LinkTargetsContext, PicturesContext } from "./linkTargets";
import styles from "./Prose.module.css";

interface Props {
  address?: string;
  description?: string;
  width?: number;
}

/** How the engine starts the address of an image that lies inside the file. */
const EMBEDDED = "belay-embedded/";

/** An image in the file or in the workspace, which the engine reads. Any other is a placeholder. */
export function Picture(props: Props): ReactElement {
  const { origin } = useContext(LinkTargetsContext);
  const pictures = useContext(PicturesContext);
  if (props.address?.startsWith(EMBEDDED)) {
    const drawn = pictures?.[props.address];
    if (drawn) return <img src={drawn} alt={props.description ?? ""} width={props.width} />;
    return <Placeholder description={props.description} reason="Belay does not draw this image" />;
  }
  const path = origin && props.address && resolvePath(origin.versions.path, props.address);
  if (!origin || !path) return <Placeholder {...props} reason="Images from outside the workspace are not loaded" />;
  if (previewLabel(path) !== "Image") return <Placeholder {...props} reason="Belay does not draw this kind of file" />;
  return <Local key={path} {...props} origin={origin} path={path} />;
}

function Local({ origin, path, ...props }: Props & { origin: FileVersion; path: string }): ReactElement {
  const versions = useMemo(() => ({ ...origin.versions, path }), [origin.versions, path]);
  const { preview, error } = useMedia({ ...origin, versions });
  const [broken, setBroken] = useState<string>();
  if (preview?.kind === "image" && preview.address && preview.address !== broken) {
    return (
      <img
        src={preview.address}
        alt={props.description ?? ""}
        title={showText(path)}
        width={props.width ?? preview.width}
        onError={() => setBroken(preview.address)}
      />
    );
  }
  const problem = preview && (preview.problems[0]?.message ?? "It cannot be drawn");
  const reason = error?.message ?? (preview === null ? "There is no such file" : (problem ?? "Loading"));
  return <Placeholder {...props} reason={`${path}: ${reason}`} />;
}

function Placeholder({ address, description, reason }: Props & { reason: string }): ReactElement {
  return (
    <span className={styles.image} title={showText(reason)}>
      <Image size={13} />
      {description || address || "Image"}
    </span>
  );
}
