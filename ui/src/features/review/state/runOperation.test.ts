import { expect, test, vi } from "vitest";
import { DEFAULT_OPTIONS } from "../../../data";
import { Questions } from "./questions";
import { runOperation } from "./runOperation";

vi.mock("../../../host/connection");

const refusal = { code: "conflict", message: "In the way.", hint: "", paths: [] };
const conflict = (path, id) => ({ path, regions: [{ id }] });

test("an answer that brings out a further region is asked about, and a file that was given up is not", async () => {
  const run = async (options) => {
    const answered = options.choices?.length ?? 0;
    const conflicts = [
      ...[conflict("a", "first"), conflict("a", "second")].slice(answered, answered + 1),
      conflict("b", "x"),
    ];
    if (options.explain) return { conflicts };
    if (!options.skip_conflicts) throw refusal;
    return { summary: `${answered} answers` };
  };
  const questions = new Questions();
  const asked = [];
  questions.store.subscribe(({ waiting: [first] }) => {
    if (!first) return;
    const { conflicts, answer } = first.question;
    asked.push(conflicts.map(({ regions }) => regions[0].id));
    const without = conflicts.slice(1).map(({ path }) => path);
    answer({ choices: [{ region: conflicts[0].regions[0].id, take: true }], without, others: false });
  });

  const done = await runOperation(questions, { verb: "revert", paths: null, run }, DEFAULT_OPTIONS);
  expect(asked).toEqual([["first", "x"], ["second"]]);
  expect(done).toMatchObject({ outcome: { summary: "2 answers" }, skipped: ["b"] });
});

test("a conflict that cannot be explained is not tried again and again", async () => {
  const run = vi.fn(({ explain }) => (explain ? Promise.resolve({ conflicts: [] }) : Promise.reject(refusal)));
  expect(await runOperation(new Questions(), { verb: "undo", paths: null, run }, DEFAULT_OPTIONS)).toBeNull();
  expect(run).toHaveBeenCalledTimes(2);
});
