// Going from one changed file to another in the review, in each format that has a view of its own.

import { setTimeout as sleep } from "node:timers/promises";
import { Samples } from "./samples.js";
import { SCALE } from "./scale.js";
import { installStopwatch, inWindow, LIST, OPEN_FILE, timeClick } from "./stopwatch.js";

const ROUNDS = 12;
/** Further than the review reads ahead, and prime, so that it comes to every file once. */
const STRIDE = 11;

const many = (count, make) => Array.from({ length: count * SCALE }, (_, at) => make(at));
const SENTENCE = "The *quick* brown fox jumps over the `lazy` dog, and then it does so again. ";

/** Each makes a file in which `note` stands in one place out of thirty. `view` is where the note has to show. */
const FORMATS = [
  {
    title: "code",
    extension: "go",
    view: ":has(> [data-index])",
    make: (note) => many(300, (at) => `var value${at} = ${at} // ${note(at)}\n`).join(""),
  },
  {
    title: "Markdown",
    extension: "md",
    view: "[data-compare=document]",
    make: (note) =>
      many(100, (at) => (at % 10 ? `${at}: ${SENTENCE.repeat(2)}${note(at)}\n` : `## Part ${at}\n`)).join("\n"),
  },
  {
    title: "a table",
    extension: "csv",
    view: "[role=grid]",
    make: (note) =>
      `id,name,currency,price,note\n${many(300, (at) => `${at},Item ${at},EUR,${at}.50,${note(at)}\n`).join("")}`,
  },
  {
    title: "JSON",
    extension: "json",
    view: "[data-compare=tree]",
    make: (note) =>
      JSON.stringify(Object.fromEntries(many(100, (at) => [`item${at}`, { price: at, note: note(at) }])), null, 2),
  },
];

export function filesFigures() {
  return inWindow(async (app) => {
    // The formats take turns in the list. Outside a folder of tests, documents would come last.
    const files = Array.from({ length: 2 * ROUNDS + 1 }).flatMap((_, round) =>
      FORMATS.map((format) => ({ format, name: `file${100 + round}.${format.extension}` })),
    );
    files.sort((a, b) => a.name.localeCompare(b.name));
    const contents = (isChanged) =>
      Object.fromEntries(
        files.map(({ format, name }) => [
          `tests/${name}`,
          format.make((at) => (isChanged && at % 30 === 2 ? markOf(name) : "plain")),
        ]),
      );
    const [cwd, changed] = [app.folder("work", contents(false)), app.folder("changed", contents(true))];
    await app.belay(["new", cwd]);
    await app.belay(["run", "--", "cp", "-R", `${changed}/.`, "."], { cwd });
    await app.json(["changes"], { cwd });
    await app.open(cwd);
    await app.sees(markOf(files[0].name), OPEN_FILE);
    await app.browser.execute(installStopwatch);

    const half = ROUNDS * FORMATS.length;
    const next = await timeEach(app, files, files.slice(1, half + 1));
    const scattered = Array.from({ length: half }, (_, step) => files.at(-1 - ((step * STRIDE) % half)));
    const any = await timeEach(app, files, scattered);
    return [...rows("Next file", next), ...rows("Any file", any)];
  });
}

/** One word, so that no view draws it in pieces. */
function markOf(name) {
  return `changed${name.replace(".", "")}`;
}

async function timeEach(app, listed, files) {
  const times = new Map(FORMATS.map((format) => [format, new Samples("ms")]));
  for (const file of files) {
    const { format, name } = file;
    await app.browser.execute(scrollTo, LIST, (listed.indexOf(file) + 0.5) / listed.length);
    await sleep(300);
    const expected = { [`${OPEN_FILE} ${format.view}`]: markOf(name) };
    times.get(format).add(await timeClick(app, { [`${LIST} [role=treeitem]`]: name }, expected));
  }
  return times;
}

/** Runs in the page. */
function scrollTo(list, share) {
  const scroller = document.querySelector(list);
  scroller.scrollTop = share * scroller.scrollHeight - scroller.clientHeight / 2;
}

function rows(title, times) {
  return [...times].map(([format, samples]) => ({
    title: `${title}: ${format.title}`,
    samples,
    goal: samples.under(50),
  }));
}
