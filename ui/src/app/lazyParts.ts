// The code that loads after the first screen. Only LazyWorkbench imports this.

import { CheckPill } from "../features/checks/CheckPill";
import { CheckStrip } from "../features/checks/CheckStrip";
import { NextSteps } from "../features/git/GitActions";
import { slots as messages } from "../features/messages/slots";
import { MissingFolder } from "../features/protection/MissingFolder";
import { ProtectionCard } from "../features/protection/ProtectionCard";
import { CommentButton } from "../features/review/comments/CommentButton";
import { CommentCard } from "../features/review/comments/CommentCard";
import { slots as review } from "../features/review/slots";
import { openModelSetup } from "../features/start/agents/ModelSetup";
import { StartAgent } from "../features/start/StartAgent";
import { slots as terminals } from "../features/terminals/slots";
import { Explanation } from "../features/transcript/Explanation";
import { slots as transcript } from "../features/transcript/slots";
import { slots as formats } from "../formats";
import { fillSlots } from "../shared";

export { focusReview } from "../features/review/focus";
export { showFile, showNotes, showPast } from "../features/review/show";
export { openRemoved } from "../features/review/versions/Removed";
export { focusTerminal } from "../features/terminals/views";
export { Workbench } from "./Workbench";

fillSlots(formats, { CommentButton });
fillSlots(messages, { CommentCard });
fillSlots(review, { CheckPill, CheckStrip, Explanation, MissingFolder, NextSteps, ProtectionCard });
fillSlots(terminals, { openModelSetup, StartAgent });
fillSlots(transcript, { CheckPill, CommentButton });
