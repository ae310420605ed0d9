import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { until } from "./harness/index.js";
import {
  DIALOG,
  edit,
  FILE,
  lines,
  LIST,
  openFile,
  pressOn,
  review,
  REVIEW,
  TOASTS,
  topOfLine,
} from "./harness/review.js";

/** Sends key presses within one task, which is faster than any person and leaves the engine no time to answer. */
function burst(app, keys, init = {}) {
  return app.browser.executeAsync(
    async (keys, init, done) => {
      for (const key of keys) {
        document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, ...init }));
        await Promise.resolve();
      }
      done();
    },
    keys,
    init,
  );
}

test("two keys review a turn across files, and leave the user's own edit alone", async (t) => {
  const files = { "a.txt": lines(40), "b.csv": "sku,price\nA,1\n", "c.txt": lines(5), "mine.txt": "mine\n" };
  const script = `${edit("a.txt", 2, 12, 22)}; sed -i s/A,1/A,2/ b.csv; rm c.txt; echo '# Plan' > d.md`;
  const { app, read, write, changed } = await review(t, files, script);
  write("mine.txt", "mine, edited\n");
  await app.sees("1 file changed outside", LIST);

  await pressOn(app, "line 2 edited");
  await burst(app, ["r"], { repeat: true });
  await burst(app, ["a", "r", "a"]);
  await pressOn(app, "1 changed", "r");
  await pressOn(app, "Deleted file", "r");
  await app.find(`${FILE} [data-preview=markdown]`);
  await pressOn(app, "Plan", "a");
  await app.sees("All reviewed", REVIEW);
  await app.press("r", "r");

  await until(async () => (await changed()).join() === "mine.txt");
  assert.deepEqual(["a.txt", "b.csv", "c.txt", "d.md", "mine.txt"].map(read), [
    lines(40, 2, 22),
    files["b.csv"],
    files["c.txt"],
    "# Plan\n",
    "mine, edited\n",
  ]);

  await app.press("u");
  await app.sees("d.md", `${FILE} h2`);
  assert.deepEqual(await changed(), ["d.md", "mine.txt"]);
});

test("keys that outrun the screen decide nothing unseen", async (t) => {
  const names = Array.from({ length: 60 }, (_, at) => `${String(at).padStart(2, "0")}.txt`);
  const { app, changed } = await review(t, {}, `for name in ${names.join(" ")}; do echo "in $name" > $name; done`);
  await pressOn(app, "in 00.txt");
  await burst(app, Array(60).fill("a"));
  await app.seesNo("in 00.txt", FILE);

  const waiting = (await app.text(`${FILE} h2`)).trim();
  assert.ok(waiting < "30.txt", `${waiting} is open`);
  await until(async () => (await changed())[0] === waiting);
  assert.deepEqual(await changed(), names.slice(names.indexOf(waiting)));
});

test("a click that lands just as the change under it is replaced decides nothing", async (t) => {
  const { app, read, turn } = await review(t, { "a.txt": lines(20) }, edit("a.txt", 2));
  await pressOn(app, "line 2 edited");
  await app.browser.execute((css) => {
    const pane = document.querySelector(css);
    const revert = () => [...pane.querySelectorAll("button")].find(({ innerText }) => innerText === "Revert file");
    const observer = new MutationObserver(() => (observer.disconnect(), revert().click()));
    observer.observe(pane, { attributeFilter: ["aria-busy"] });
  }, REVIEW);
  await turn("sed -i s/edited/rewritten/ a.txt");
  await app.sees("only just changed, so nothing was decided", TOASTS);
  assert.match(read("a.txt"), /line 2 rewritten/);

  await app.click("Revert file");
  await until(() => read("a.txt") === lines(20));
});

test("context unfolds, and a change that has scrolled away is brought back before it is decided", async (t) => {
  const doc = `# Title\n\n${lines(40).replaceAll("\n", "\n\n")}`;
  const { app, changed } = await review(t, { "a.txt": lines(400), "b.md": doc }, edit("a.txt b.md", 5));
  await app.sees("392 unchanged lines", FILE);
  await app.click("Show the first 20");
  await app.click("372 unchanged lines");
  await pressOn(app, "line 9", "End");
  await app.sees("line 400", FILE);
  await app.press("a");
  await app.sees("line 5 edited", FILE);
  await app.sees("a.txt", `${FILE} h2`);
  assert.deepEqual(await changed(), ["a.txt", "b.md"]);

  await app.press("a");
  await pressOn(app, "1 of 1 change", "v");
  await app.sees("line 40", "[data-preview=markdown]");
  await app.press("End");
  const isLastInView = () =>
    [...document.querySelectorAll("[data-preview] p")].at(-1).getBoundingClientRect().bottom < innerHeight;
  await until(() => app.browser.execute(isLastInView));
  await app.press("v");
  await app.sees("line 5 edited", "[aria-label=Changes]");
});

test("letters typed into the filter decide nothing, and any file opens from there", async (t) => {
  const files = { "a.txt": lines(3), "docs/rare.txt": "unchanged text\n", "node_modules/x/index.js": "let x;\n" };
  const { app, changed } = await review(t, files, edit("a.txt", 1));
  await app.click("All files");
  await app.click("a.txt");
  await app.sees("line 1 edited", FILE);
  await app.fill(`${REVIEW} [role=searchbox]`, "rare\n");
  await app.sees("unchanged text", FILE);
  assert.deepEqual(await changed(), ["a.txt"]);

  await app.click("Clear");
  for (const name of ["node_modules", "x", "index.js"]) await app.click(name, "[aria-label='All files']");
  await app.sees(/Not protected[^]*let x;/, FILE);
});

test("Revert all lists its files, and goes on without one that changed meanwhile", async (t) => {
  const files = { "a.txt": lines(3), "b.txt": lines(3) };
  const { app, cwd, read, turn } = await review(t, files, `${edit("a.txt b.txt", 1)}; echo new > c.txt`);
  await app.sees("c.txt", LIST);
  await app.click("Revert all");
  await app.sees(/a\.txt\nb\.txt[^]*Removed[^]*c\.txt/, DIALOG);
  await turn("sed -i 's/edited/edited again/' b.txt");
  await app.click("Revert");
  await app.sees(/Changed since you saw it[^]*b\.txt/, DIALOG);
  await app.checkAccess("revert all");
  assert.equal(read("a.txt"), lines(3, 1));

  await app.click("Go on without this file");
  await app.sees("b.txt still has changes", TOASTS);
  assert.equal(read("a.txt"), files["a.txt"]);
  assert.match(read("b.txt"), /edited again/);
  assert.deepEqual(fs.readdirSync(cwd).sort(), ["a.txt", "b.txt"]);
});

test("reverting a file that holds the user's edit asks first, and can be undone", async (t) => {
  const { app, read, write } = await review(t, { "a.txt": lines(3) }, edit("a.txt", 2));
  const both = lines(3, 2).replace("edited", "edited by both");
  write("a.txt", both);
  await pressOn(app, /Outside any turn[^]*edited by both/, "Shift+R");
  await app.sees(/meets other work[^]*a\.txt[^]*edited by both/, DIALOG);
  await app.checkAccess("conflict");
  await app.seesNo("--", DIALOG);
  assert.equal(read("a.txt"), both);

  await app.click("After the revert");
  await app.click("Apply choices");
  await until(() => read("a.txt") === lines(3));
  await app.click("Undo", TOASTS);
  await until(() => read("a.txt") === both);
});

/** A session whose agent has edited line 2 of a.txt, and works on until `finish` gives it its last commands. */
async function atWork(t) {
  const project = await review(t, { "a.txt": lines(3) });
  const { app, cwd } = project;
  const last = path.join(app.home, "last");
  const agent = `${edit("a.txt", 2)}; until [ -s ${last} ]; do echo working; sleep 0.2; done; . ${last}`;
  await app.belay(["start", "--", "sh", "-c", agent], { cwd });
  await app.sees("Working", "nav");
  async function hold() {
    await pressOn(app, "line 2 edited", "r");
    await app.click("Revert when the turn ends");
    await app.sees("1 revert waits for the turn to end: a.txt", REVIEW);
  }
  return { ...project, hold, finish: (commands) => fs.writeFileSync(last, commands) };
}

test("a revert can wait for the turn to end, be cancelled or hurried, and outlives the window", async (t) => {
  const { app, cwd, read, hold, finish } = await atWork(t);
  await hold();
  await app.press("u");
  await app.seesNo("1 revert waits", REVIEW);
  await hold();
  await app.click("Revert now", REVIEW);
  await until(() => read("a.txt") === lines(3));
  await app.click("Undo", TOASTS);
  await hold();

  await app.close();
  await app.open(cwd);
  await openFile(app, "a.txt");
  await app.sees("Reverts when the turn ends", FILE);
  await app.screenshots("held");
  await app.close();
  assert.equal(read("a.txt"), lines(3, 2));
  finish("true");
  await until(() => read("a.txt") === lines(3));
});

test("a revert that waited and then failed names its file, until that has been seen", async (t) => {
  const { app, cwd, read, hold, finish } = await atWork(t);
  await hold();
  await app.close();
  finish("sed -i s/edited/rewritten/ a.txt");
  await app.open(cwd);
  await app.sees("Changed since it was shown: a.txt", "[aria-label='Reverts that waited']");
  await app.sees("line 2 rewritten", FILE);
  await app.screenshots("held-failed");
  await app.click("Got it");
  await app.seesNo("did not go as planned", REVIEW);
  assert.match(read("a.txt"), /line 2 rewritten/);
});

test("the first change opens by itself, and later ones move nothing that is being read", async (t) => {
  const { app, turn } = await review(t, { "a.txt": lines(400) });
  await app.sees("No changes yet", REVIEW);
  await turn(edit("a.txt", 200));
  await app.sees("line 200 edited", FILE);
  assert.equal(await app.browser.execute((css) => document.querySelector(css).matches(":focus-within"), REVIEW), false);

  const top = await topOfLine(app, "line 200 edited");
  await turn(`${edit("a.txt", 10, 50)}; sed -i '1i new first line' a.txt; touch 1.txt 2.txt`);
  await app.sees(/Updated[^]*4 of 4/, FILE);
  await app.sees("2.txt", LIST);
  assert.equal(await topOfLine(app, "line 200 edited"), top);

  await turn("seq 1000 > z.txt");
  await openFile(app, "z.txt");
  await app.sees("1,000 lines", FILE);
  await app.browser.execute(() => (document.querySelector("[aria-label=Changes]").scrollTop += 10_000));
  const middle = await until(() => topOfLine(app, "505"));
  // As the window may find it between a program's truncation and its write.
  await turn(": > z.txt");
  await app.sees("Updated", FILE);
  await turn("seq -300 1000 > z.txt");
  await until(() => topOfLine(app, "505"));
  assert.equal(await topOfLine(app, "505"), middle);

  const other = app.folder("other", { "b.txt": "" });
  await app.belay(["new", other, "--title", "Other task"]);
  await app.click("Other task", "nav");
  await app.sees("No changes yet", REVIEW);
  await app.press("Ctrl+Shift+PageUp");
  assert.equal(await until(() => topOfLine(app, "505")), middle);
});

test("odd files and names each say what happened, and all revert exactly", async (t) => {
  const files = {
    "binary.bin": Buffer.from([0, 1, 2]),
    "bom.txt": "\uFEFFtext\n",
    "crlf.txt": "a\r\nb\r\n",
    "end.txt": "last\n",
    "latin.txt": Buffer.from("caf\xe9\n", "latin1"),
    "minified.js": `${"a=1;".repeat(50_000)}hay;${"b=2;".repeat(50_000)}\n`,
    "moved.txt": "moved\n",
    "run.sh": "true\n",
    swap: "file\n",
  };
  const script = String.raw`printf '\0\1\2\3' > binary.bin; echo text > bom.txt; printf 'a\nb\n' > crlf.txt
    printf last > end.txt; printf 'th\351\n' > latin.txt; sed -i s/hay/needle/ minified.js; mv moved.txt placed.txt
    chmod +x run.sh; rm swap; mkdir swap empty; echo in > swap/in.txt; ln -s run.sh link
    printf 'safe\342\200\256txt\n' > '<b>bold.txt'; echo stray > "$(printf 'caf\351\nname')"`;
  const { app, cwd } = await review(t, files, script);

  const expected = [
    ["<b>bold.txt", /New file/],
    ["binary.bin", /Binary file changed\s+3 bytes → 4 bytes/],
    ["bom.txt", /Byte order mark removed/],
    ["caf\\xe9␊name", /stray/],
    ["crlf.txt", /Only line endings: CRLF → LF/],
    ["empty/", /New folder/],
    ["end.txt", /Final newline removed/],
    ["latin.txt", /Encoding/],
    ["link", /New symbolic link\s+Points to run\.sh/],
    ["minified.js", /more characters[^]*needle/],
    ["placed.txt", /Renamed\s+moved\.txt → placed\.txt/],
    ["run.sh", /Made executable/],
    ["swap", /File replaced by a folder/],
  ];
  await app.find(`${FILE} [data-tag='U+202E']`);
  for (const [name, says] of expected) {
    await app.sees(name, `${FILE} h2`);
    await app.sees(says, FILE);
    if (name === "latin.txt") {
      await app.click("Encoding");
      await app.click("Western");
      await app.sees(/café[^]*thé/, FILE);
    }
    await app.press("Ctrl+Shift+R", "n");
  }

  await app.click("Revert all");
  await app.click("Revert", DIALOG);
  await app.sees("Reverted", TOASTS);
  assert.deepEqual(fs.readdirSync(cwd).sort(), Object.keys(files));
  for (const [name, bytes] of Object.entries(files)) {
    assert.ok(fs.readFileSync(path.join(cwd, name)).equals(Buffer.from(bytes)), name);
  }
});

test("5,000 files and 100,000 coloured lines draw only what is in view", async (t) => {
  const script =
    "seq 100000 | sed 's/.*/let a = &;/' > big.js; mkdir many; for n in $(seq 4999); do echo $n > many/$n; done";
  const { app, changed } = await review(t, {}, script);
  await app.sees("To review 5,000", REVIEW);
  await pressOn(app, "let a = 1;", "End");
  await app.sees("let a = 100000;", FILE);
  await app.find(`${FILE} [data-line] code span[class*=keyword]`);
  assert.ok((await app.browser.execute((css) => document.querySelectorAll(`${css} *`).length, REVIEW)) < 2000);

  await app.click("Accept all");
  await app.sees("Accepted", TOASTS);
  assert.deepEqual(await changed(), []);
});

test("a completed session can be reopened, and the review outlives its engine", async (t) => {
  const { app, cwd, turn } = await review(t, { "a.txt": lines(9) }, edit("a.txt", 1));
  await app.sees("line 1 edited", FILE);
  await app.belay(["complete"], { cwd });
  await app.sees("This session is completed", REVIEW);
  await app.click("Reopen it", REVIEW);
  await app.sees("line 1 edited", FILE);

  const killed = await app.killEngine();
  await until(async () => ![null, undefined, killed].includes((await app.json(["engine", "status"])).pid));
  await turn(edit("a.txt", 9));
  await app.sees("line 9 edited", FILE);
});
