import type { ComponentType } from "react";
import type { ReviewComment, SessionId } from "../../host";
import { declareSlots } from "../../shared";

/** What `app` gives this feature from the others. */
export const slots = declareSlots<{
  CommentCard: ComponentType<{ session: SessionId; comment: ReviewComment; quoted: boolean; afterEdit: () => void }>;
}>();
