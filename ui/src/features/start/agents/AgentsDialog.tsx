import { Dialog } from "../../../shared";
import { openModal } from "../../../shared/modal";
import { AgentList } from "./AgentList";

export function openAgents(): void {
  openModal(
    <Dialog
      title="Agents"
      description="Belay looks for these on your shell’s PATH. Any other command can be run as an agent too."
      width={680}
    >
      <AgentList />
    </Dialog>,
  );
}
