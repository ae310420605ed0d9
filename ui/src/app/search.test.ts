import { expect, test } from "vitest";
import { search } from "./search";

const commands = [
  { title: "Go to the review", group: "Window" },
  { title: "Accept all", group: "Review" },
  { title: "Review prices", group: "Sessions", detail: "shop" },
];
const titles = (query) => search(commands, query).map(({ title }) => title);

test("a title's start ranks above its middle, and that above its group", () => {
  expect(titles("REVIEW")).toEqual(["Review prices", "Go to the review", "Accept all"]);
});

test("words match in any order, and all must", () => {
  expect(titles(" shop  prices")).toEqual(["Review prices"]);
  expect(titles("shop accept")).toEqual([]);
});
