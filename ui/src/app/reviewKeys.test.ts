import { expect, test } from "vitest";
import { actionsOf } from "../features/review/actions";
import { reviewOf } from "../features/review/state/context";
import { REVIEW_KEYS } from "./reviewKeys";

test("the sheet has every key of the review", () => {
  const listed = REVIEW_KEYS[0]?.keys.flatMap(([keys]) => keys.split(" "));
  const bound = actionsOf(reviewOf("1"), false).flatMap(({ keys }) => keys ?? []);
  expect(bound).toContain("A");
  expect(listed).toEqual(expect.arrayContaining(bound));
});
