import assert from "node:assert/strict";
import { test } from "node:test";
import { FILE, LIST, review, TOASTS } from "./harness/review.js";

test("a row names its most serious warning, and Repair brings zeros back and keeps the edits", async (t) => {
  const before = "zip,town,stores\r\n00501,Holtsville,3\r\n02134,Allston,4\r\n10001,Chelsea,3\r\n";
  const after = String.raw`zip,town,stores\n10001,Chelsea,3\n2134,Allston,5\n501,Holtsville,3\n`;
  const { app, read } = await review(t, { "towns.csv": before }, `printf '${after}' > towns.csv`);
  await app.sees("Leading zeros lost +1", LIST);
  await app.sees("2 cells lost leading zeros", FILE);
  await app.screenshots("lost-zeros");

  await app.click("Repair", FILE);
  await app.seesNo("Leading zeros lost", LIST);
  assert.equal(read("towns.csv"), "zip,town,stores\r\n10001,Chelsea,3\r\n02134,Allston,5\r\n00501,Holtsville,3\r\n");
});

test("quotes that decide what a YAML value means are shown, explained and reverted", async (t) => {
  const before = 'country: "NO" # Norway\nport: 80\n';
  const { app, read } = await review(t, { "site.yaml": before }, `sed -i 's/"//g' site.yaml`);
  await app.sees("YAML 1.1 readers take it for false.", FILE);
  await app.screenshots("yaml-quotes");
  await app.click("Revert", FILE);
  await app.seesNo("site.yaml", LIST);
  assert.equal(read("site.yaml"), before);
});

test("a click that meets Repair just as its warning appears repairs nothing", async (t) => {
  const { app, read, turn } = await review(t, { "towns.csv": "zip,town\n00501,Holtsville\n02134,Allston\n" });
  await app.browser.execute(() => {
    const observer = new MutationObserver(() => {
      const repair = [...document.querySelectorAll("button")].find(({ textContent }) => textContent === "Repair");
      if (!repair) return;
      observer.disconnect();
      repair.click();
      document.body.dataset.clicked = "";
    });
    observer.observe(document.body, { subtree: true, childList: true });
  });
  await turn("sed -i 's/^0*//' towns.csv");
  await app.find("body[data-clicked]");
  // Decisions are made in order, so a repair would come before this one.
  await app.click("Accept file", FILE);
  await app.sees("Accepted", TOASTS);
  assert.equal(read("towns.csv"), "zip,town\n501,Holtsville\n2134,Allston\n");
});
