import { expect, test } from "vitest";
import { filesInAll, groupChanges, toReview } from "../../../data/changes";
import { describeOrigins, withoutFlags } from "../wording";
import { cursorAfterRemoval, foldersOf, inReadingOrder, listRows, nextToDecide, stepChange } from "./order";
import { buildTree, matchingRows, treeRows } from "./tree";

const file = (path, owners, more = {}) => ({
  path,
  origins: [],
  hunks: owners.map((ownership, n) => ({ id: `${path}${n}`, ownership, origins: more.origins ?? [] })),
  ...more,
});
const changes = [
  file(".env", ["own"], { ignored: true }),
  file("a", ["own", "outside", "shared"]),
  file("b", ["outside"]),
  file("c", ["own"]),
];
const groups = groupChanges(changes);

function walk(from) {
  const decided = new Set();
  for (let at = from; at; at = nextToDecide(groups, at, decided)) decided.add(at.hunk);
  return [...decided];
}

test("decisions lead through the session's changes, ignored files last, and never to outside edits", () => {
  expect(walk(nextToDecide(groups, null, new Set()))).toEqual(["a0", "a2", "c0", ".env0"]);
});

test("decisions come round to what was passed over", () => {
  expect(walk({ path: "c", hunk: "c0" })).toEqual(["c0", ".env0", "a0", "a2"]);
});

test("decisions among outside files stay among them", () => {
  expect(walk({ path: "b", hunk: "b0" })).toEqual(["b0"]);
});

test("git's changes count but are not walked, and what the user committed does neither", () => {
  const all = groupChanges([
    file("a", ["own"], { committed: "agent" }),
    file("b", ["shared"], { origins: [{ type: "git" }] }),
    file("c", ["own"], { committed: "user" }),
  ]);
  expect(filesInAll(all).map(({ path }) => path)).toEqual(["a", "b"]);
  expect(nextToDecide(all, null, new Set(["a0"]))).toBeNull();
});

test("a file that git rewrote is not folded while it holds a change of the agent's own", () => {
  const merged = file("a", ["own", "own"], { origins: [{ type: "git" }] });
  expect(groupChanges([merged]).git).toEqual([merged]);
  merged.hunks[1].origins = [];
  expect(groupChanges([merged]).own).toEqual([merged]);
});

test("losses lead the list, and no closed fold hides a deleted ignored file or a hook", () => {
  const all = groupChanges([
    file("big", ["outside"], { is_loss: true, ignored: true }),
    file(".git/hooks/pre-commit", ["own"], { ignored: true }),
    file("data/edited", ["own"], { ignored: true }),
    file("data/gone", ["own"], { ignored: true, kind: "deleted", origins: [{ type: "git" }] }),
  ]);
  const rows = listRows(all, {}).map((row) => row.path ?? row);
  expect(rows).toEqual(["big", ".git/hooks/pre-commit", "data/gone", "ignored"]);
  expect(filesInAll(all).map(({ path }) => path)).not.toContain("big");
});

test("a file's folders hold neither outside edits nor folders that merely start alike", () => {
  const files = [file("s/d/e/a", ["own"]), file("s/b", ["own"]), file("s/c", ["outside"]), file("s2/d", ["own"])];
  const folders = foldersOf(files[0], groupChanges(files)).map(({ folder, files }) => [folder, files.length]);
  expect(folders).toEqual([
    ["s/d/e/", 1],
    ["s/", 2],
  ]);
});

test("source is read before its tests, docs and lock files, a folder at a time", () => {
  const paths = ["Cargo.lock", "README.md", "a/b.rs", "a/c/d.rs", "a/e.rs", "a/e_test.rs", "tests/a.rs", "z.rs"];
  const roles = { "Cargo.lock": "generated", "README.md": "docs", "a/e_test.rs": "test", "tests/a.rs": "test" };
  expect(
    inReadingOrder(paths.map((path) => file(path, ["own"], { role: roles[path] ?? "source" }))).map(({ path }) => path),
  ).toEqual([...["a/b.rs", "a/e.rs", "a/c/d.rs", "z.rs"], ...["a/e_test.rs", "tests/a.rs", "README.md", "Cargo.lock"]]);
});

test("stepping visits outside edits too, crosses files and stops at the ends", () => {
  const files = toReview(groups);
  expect(stepChange(files, { path: "a", hunk: "a0" }, 1).hunk).toBe("a1");
  expect(stepChange(files, { path: "c", hunk: "c0" }, -1).hunk).toBe("a2");
  expect(stepChange(files, { path: "a", hunk: "a0" }, -1)).toBeNull();
});

test("an open file that leaves the list gives way to its new name, or to the next file", () => {
  const rest = changes.filter(({ path }) => path !== "c");
  expect(cursorAfterRemoval("c", groups, groupChanges(rest), new Set()).path).toBe(".env");
  expect(
    cursorAfterRemoval("c", groups, groupChanges([...rest, file("z", ["own"], { old_path: "c" })]), new Set()).path,
  ).toBe("z");
});

test("hints lose the sentences that speak of flags", () => {
  expect(withoutFlags("Close a.txt first. Or pass --skip-conflicts.")).toBe("Close a.txt first.");
});

test("many turns share one label", () => {
  const turns = (...numbers) => numbers.map((number) => ({ type: "turn", number }));
  expect(describeOrigins([...turns(2, 3), { type: "outside" }])).toEqual(["Turns 2, 3", "Outside any turn"]);
  expect(describeOrigins(turns(1, 2, 10, 9))).toEqual(["4 turns, last 10"]);
});

test("files form a tree with folders first, and a filter finds them at any depth", () => {
  const tree = buildTree(["a.md", "node_modules/", "src/deep/Main.rs", "src/lib.rs"].map((path) => ({ path })));
  const paths = (rows) => rows.map(({ path }) => path);
  expect(paths(treeRows(tree, new Set(["src/"])))).toEqual([
    "node_modules/",
    "src/",
    "src/deep/",
    "src/lib.rs",
    "a.md",
  ]);
  expect(paths(matchingRows(tree, "main SRC"))).toEqual(["src/deep/Main.rs"]);
});
