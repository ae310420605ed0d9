import { Lock } from "lucide-react";
import type { ReactElement } from "react";
import type { Session } from "../../host";
import { openSandbox } from "./SandboxDialog";

export function SandboxStatus({ session, className }: { session: Session; className?: string }): ReactElement | false {
  return (
    session.sandbox && (
      <button className={className} onClick={() => openSandbox(session)}>
        <Lock size={12} /> Sandbox on
      </button>
    )
  );
}
