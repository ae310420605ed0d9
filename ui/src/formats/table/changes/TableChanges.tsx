import { useEffect, useEffectEvent, useState, type ReactElement } from "react";
import { Button, ErrorNotice, Loading } from "../../../shared";
import type { ViewProps } from "../../format";
import { NothingDiffers } from "../../parts/NothingDiffers";
import parts from "../../parts/parts.module.css";
import { Problems } from "../../parts/Problems";
import { Cells } from "./Cells";
import { stopsOf } from "./cursor";
import { Facts } from "./Facts";
import { Tools } from "./Tools";
import { useGrid, type Grid } from "./useGrid";
import { useKeys } from "./useKeys";

export function TableChanges(props: ViewProps): ReactElement {
  const { reading, onReading, onShowText } = props;
  const [unchanged, setUnchanged] = useState(false);
  const { grid, shown, error } = useGrid(props, unchanged);
  const problems = shown?.problems ?? [];

  // A decision can take away the column that was chosen as the key.
  const forgetKey = useEffectEvent(() => reading.key && onReading({ key: null }));
  useEffect(() => {
    if (error?.code === "invalid") forgetKey();
  }, [error]);

  if (!grid) return <Loading label="Comparing rows" />;
  const showText = <Button onClick={() => onShowText()}>Show the lines</Button>;
  return (
    <div className={parts.frame}>
      <Problems
        problems={problems.map((message) => ({ code: message.includes("encoding") ? "encoding" : "syntax", message }))}
        view={props}
        showText={showText}
      />
      {error && <ErrorNotice error={error} actions={showText} />}
      <Tools {...{ table: grid.table, reading, onReading, unchanged }} onUnchanged={setUnchanged} />
      {stopsOf(grid.table).length > 0 ? (
        <Changes grid={grid} versions={props.versions} />
      ) : (
        <NothingDiffers title="No cell has changed" onShowText={onShowText}>
          Only the formatting differs, such as quotes, empty rows or line endings.
        </NothingDiffers>
      )}
    </div>
  );
}

export function Changes({
  versions,
  sheet,
  ...props
}: {
  grid: Grid;
  versions: ViewProps["versions"];
  sheet?: string;
}): ReactElement {
  const grid = { ...props.grid, table: { ...props.grid.table, sheet } };
  useKeys(grid, versions);
  return (
    <>
      <Facts grid={grid} versions={versions} />
      <Cells grid={grid} versions={versions} />
    </>
  );
}
