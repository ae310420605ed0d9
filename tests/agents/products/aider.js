import path from "node:path";
import { CTRL_C, ENTER } from "../harness/keys.js";
import { chatCompletions } from "../harness/wires.js";

const fenced = (language, text) => `\`\`\`${language}\n${text}\n\`\`\`\n`;

export default {
  name: "aider",
  version: "0.86.2",
  pypi: "aider-chat",
  program: "bin/aider",
  wire: chatCompletions,
  isAside: (body) => !body.stream,
  env: (url) => ({ OPENAI_API_BASE: `${url}/v1`, OPENAI_API_KEY: "dummy", LITELLM_LOCAL_MODEL_COST_MAP: "True" }),
  settings: () => ({
    ".aider.conf.yml": `model: openai/gpt-4o
analytics: false
check-update: false
show-release-notes: false
auto-commits: false
file: [greeting.txt, colours.txt, count.txt]
`,
    // Without this it would try to download the list.
    ".aider/caches/model_prices_and_context_window.json": { none: {} },
  }),
  settingsFiles: /^\.(aider\.|env)/,

  welcome: [{ shows: /Add \.aider\* to \.gitignore/, keys: ["n", ENTER], everyTime: true }],
  permission: { shows: /Run shell command\?.*: *\n$/, allow: ["y", ENTER], deny: ["n", ENTER] },
  interrupt: [CTRL_C],

  // Edits and commands are blocks in the text of one reply.
  hasNoTools: true,
  edit: (file, before, after) => [
    { text: `${path.basename(file)}\n${fenced("", `<<<<<<< SEARCH\n${before}\n=======\n${after}\n>>>>>>> REPLACE`)}` },
  ],
  shell: (command) => ({ text: fenced("bash", command) }),
};
