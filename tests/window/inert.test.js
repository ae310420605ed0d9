import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { test } from "node:test";
import { until } from "./harness/index.js";
import { chart, colourAt, drag } from "./harness/pictures.js";
import { FILE, LIST, openFile, review } from "./harness/review.js";

test("nothing in a file can run, fetch, read outside the workspace or call the engine", async (t) => {
  let connections = 0;
  const server = net.createServer((socket) => socket.destroy(void connections++));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}/`;

  // Whatever runs leaves a mark on the window, and tries to have the window open a link.
  const run = `top.ran=1,top.__TAURI_INTERNALS__.invoke('open_link',{url:'${url}ran'})`;
  const markup = `<img src=${url} onerror=top.ran=1>`;
  const name = "<img src=x onerror=top.ran=1>\u202e.txt";
  const acting = `<script>${run}</script><script src=${url}></script><iframe src=${url}></iframe>
<meta http-equiv=refresh content="0;${url}"><base href=${url}><object data=${url}></object><video poster=${url}></video>
<link rel=preconnect href=${url}><link rel=stylesheet href=${url}a.css><img src=${url} onerror="${run}">
<style>@import "${url}"; @font-face { font-family: f; src: url(${url}) } * { font-family: f; cursor: url(${url}), auto }</style>
<svg><style><img src=${url} onerror="${run}"></style><image href=${url} /></svg>`;
  const outside = ["../secret.png", "%2e%2e/secret.png", "link.png", "up/secret.png"];
  const files = {
    "a.md": `# Title\n\n\`${markup}\` ![remote](${url}) [run](javascript:top.ran=1) [out](../secret.png)\n\n${acting}\n
<div id=root style="position:fixed;inset:0;background:url(${url})">cover</div>\n
${outside.map((address) => `![secret](${address})`).join(" ")}\n
\`\`\`mermaid\n%%{init: {"securityLevel": "loose", "themeCSS": "* { background: url(${url}) }"}}%%
flowchart LR\n  A["${markup}"] --> B@{ img: "${url}" }\n  click A "javascript:top.ran=1"\n\`\`\`\n`,
    "b.csv": `${markup},n\n${markup},\u202e1\n`,
    "c.json": JSON.stringify({ [markup]: markup }),
    "d.log": `ERROR \x1b]8;;${url}\x07${markup}\x1b]8;;\x07\n`,
    "e.patch": `--- a/x\n+++ b/${markup}\n@@ -0,0 +1 @@\n+${markup}\n`,
    "f.svg": `<svg xmlns="http://www.w3.org/2000/svg" width="99" height="99" onload="${run}"><script>${run}</script>
<style>@import "${url}";</style><rect width="99" height="99" fill="lime"/><image href="${url}"/>
<foreignObject><iframe xmlns="http://www.w3.org/1999/xhtml" src="${url}"/></foreignObject></svg>`,
    "g.html": `<body style="background: lime url(${url})" onload="${run}">${acting}
${outside.map((address) => `<img src="${address}">`).join("")}<a href="${url}clicked" style="position:fixed;inset:0"></a>`,
    [name]: markup,
  };
  // Half are edits, so that the comparisons are tried too.
  const before = { "a.md": "# Title\n", "b.csv": "a,n\nb,1\n", "c.json": "{}", "../secret.png": chart(10) };
  const next = Object.fromEntries(Object.entries(files).map(([file, content]) => [`../next/${file}`, content]));
  const { app } = await review(t, { ...before, ...next }, "cp -r ../next/. .", {
    prepare({ cwd }) {
      fs.symlinkSync("../secret.png", path.join(cwd, "link.png"));
      fs.symlinkSync("..", path.join(cwd, "up"));
    },
  });
  const opened = path.join(app.root, "opened");
  app.script("xdg-open", `echo "$1" >> ${opened}`);
  const page = (script, ...args) => app.browser.execute(script, ...args);
  const count = (css) => page((css) => document.querySelectorAll(css).length, css);
  const home = await page(() => location.href);
  const isInert = async (what) => {
    const live =
      ":is(script, iframe, meta, link, style, [href], [src]:not([src^='data:']), [onerror], #root, [style*=fixed])";
    assert.equal(await count(`:is(${FILE}, ${LIST}) ${live}`), 0, what);
  };

  t.afterEach(() => assert.equal(connections, 0));

  await t.test("a document, its images and its diagram", async () => {
    await openFile(app, "a.md");
    for (const view of ["Marked", "Document"]) {
      await app.click(view, FILE);
      await app.sees(markup, `${FILE} ${view === "Marked" ? "[data-compare]" : "[data-preview]"} article`);
      await app.find("article img[alt^=Diagram]");
      await until(async () => (await count("article [title$=Loading]")) === 0, "every image to be tried");
      assert.equal(await count("article img"), 1);
      await isInert(view);
      await page(() =>
        document.querySelectorAll("article :is(a, span, img):not(button *)").forEach((it) => it.click()),
      );
    }
  });

  await t.test("cells, values, logs, patches and names", async () => {
    for (const [file, ...views] of [
      ["b.csv", "Cells", "Table"],
      ["c.json", "Values", "Tree"],
      ["d.log", "Log"],
      ["e.patch", "Patch"],
    ]) {
      await openFile(app, file);
      for (const view of views) {
        await app.click(view, FILE);
        await app.sees(markup, `${FILE} [data-natural]`);
        if (file === "b.csv") await app.sees("‹U+202E›1", FILE);
        await isInert(view);
      }
    }
    await app.sees("<img src=x onerror=top.ran=1>‹U+202E›.txt", LIST);
  });

  await t.test("a drawing", async () => {
    await openFile(app, "f.svg");
    await until(async () => (await colourAt(app, "[data-sheet]")) === "0,255,0");
    await isInert("the drawing");
    assert.equal(fs.existsSync(opened), false);
  });

  await t.test("a page, whose outside links open in the browser", async () => {
    await openFile(app, "g.html");
    await until(async () => (await colourAt(app, "iframe")) === "0,255,0");
    assert.doesNotMatch(await page(() => document.querySelector("iframe").srcdoc), /data:image/);
    assert.equal(fs.existsSync(opened), false);
    await drag(app, "iframe");
    await until(() => fs.readFileSync(opened, "utf8") === `${url}clicked\n`);
  });

  await t.test("the frame holds even for a page that was not sanitised", async () => {
    const raw = `<body style="background: blue" onload="${run}">${acting.replace(/<link rel=preconnect.*?>/, "")}`;
    await page((html) => void (document.querySelector("iframe").srcdoc = html), raw);
    await until(async () => (await colourAt(app, "iframe")) === "0,0,255");
  });

  assert.deepEqual(await page(() => [location.href, "ran" in window]), [home, false]);
  assert.equal(fs.readFileSync(opened, "utf8"), `${url}clicked\n`);
});
