import { expect, test } from "vitest";
import type { Session } from "../../../host";
import { NotificationTracker } from "./notifications";

/** What is told and withdrawn as one session goes through these states. The first is what the window opens on. */
function follow(...states: (Partial<Session> & { inSight?: boolean })[]): string[] {
  const newsroom = new NotificationTracker();
  return states.map(({ inSight, ...state }) => {
    const session = { id: "1", status: "active", activity: "working", suggestions: 0, finished_at: null, ...state };
    const { tell, withdraw } = newsroom.update([session as Session], inSight ? "1" : null);
    return [...tell.map(([, kind]) => kind), ...withdraw.map(() => "withdrawn")].join();
  });
}

test("a question is told once, and withdrawn when it is answered or seen", () => {
  const asks = { activity: "needs-you" } as const;
  expect(follow({}, asks, asks, {}, asks, { ...asks, inSight: true }, asks)).toEqual([
    "",
    "needs-you",
    "",
    "withdrawn",
    "needs-you",
    "withdrawn",
    "",
  ]);
});

test("a waiting suggestion is not replaced by the end of the turn", () => {
  expect(
    follow({}, { suggestions: 1 }, { suggestions: 1, activity: "idle", finished_at: 5 }, { suggestions: 2 }),
  ).toEqual(["", "needs-you", "", "needs-you"]);
});

test("each finish is told, but silence only once until the user looks", () => {
  const at = (activity: Session["activity"], finished_at: number) => ({ activity, finished_at });
  expect(follow(at("idle", 1), at("working", 2), at("idle", 2), at("idle", 3))).toEqual([
    "",
    "",
    "finished",
    "finished",
  ]);
  expect(follow({}, at("unknown", 1), {}, at("unknown", 2), { inSight: true }, at("unknown", 3))).toEqual([
    "",
    "finished",
    "",
    "",
    "withdrawn",
    "finished",
  ]);
});

test("what the user watched or ended is no news", () => {
  const done = { activity: "exited", finished_at: 4 } as const;
  expect(follow({}, { ...done, inSight: true }, done)).toEqual(["", "", ""]);
  expect(follow({}, { ...done, status: "paused" })).toEqual(["", ""]);
});
