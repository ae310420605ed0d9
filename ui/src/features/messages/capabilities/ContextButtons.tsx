import { BookOpen, Eye, History, Plus, ScrollText } from "lucide-react";
import type { ReactElement } from "react";
import type { MessagePreview, Terminal } from "../../../host";
import { Button, IconButton, Menu, Tooltip, useCommands } from "../../../shared";
import { focusBox } from "../focus";
import { openCapabilities } from "./CapabilitiesDialog";
import { setChoice } from "./choices";
import { tokens } from "./describe";
import { openMessage } from "./MessageDialog";

const SHOW = "Show exactly what will be sent";

/** The message's size, and the ways to add to it. */
export function ContextButtons({ agent, preview }: { agent: Terminal; preview?: MessagePreview }): ReactElement {
  const add = (id: string) => (): void => {
    setChoice(agent.session, id, true);
    focusBox();
  };
  const summaries = [
    { id: "summary:session", title: "Add a summary of the session" },
    { id: "summary:changes", title: "Add a summary of the changes" },
  ];
  const show = (): void => openMessage(agent);
  useCommands("Terminal", [
    { id: "context.show", title: SHOW, icon: Eye, run: show },
    ...summaries.map(({ id, title }) => ({ id, title, icon: ScrollText, run: add(id) })),
  ]);
  return (
    <>
      {preview && preview.tokens > 0 && (
        <Tooltip label={SHOW}>
          <Button variant="quiet" onClick={show}>
            {tokens(preview.tokens)}
          </Button>
        </Tooltip>
      )}
      <Menu
        align="end"
        trigger={<IconButton icon={Plus} label="Add to the message" />}
        items={[
          { label: "Add a skill or tool…", icon: BookOpen, onSelect: () => openCapabilities() },
          ...summaries.map(({ id, title }) => ({ label: title, icon: ScrollText, onSelect: add(id) })),
          "separator",
          { label: "Show what is loaded, and why", icon: History, onSelect: () => openCapabilities("loaded") },
        ]}
      />
    </>
  );
}
