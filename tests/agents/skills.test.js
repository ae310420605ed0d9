// Each skill reaches each real agent's model by one way: the agent's own list of skills, or Belay's message.

import assert from "node:assert/strict";
import { test } from "node:test";
import { stage } from "./harness/stage.js";
import { PRODUCTS } from "./products/index.js";

const PLACES = {
  alder: "project/.agents/skills",
  birch: ".agents/skills",
  cedar: "project/.claude/skills",
  larch: ".claude/skills",
  maple: "project/.belay/skills",
};
const NAMES = Object.keys(PLACES);
const PROMPT = `Plant ${NAMES.join(" and ")}`;

for (const product of PRODUCTS) {
  test(`${product.name} is sent the skills that it does not find itself, and no others`, async (t) => {
    const s = await stage(t, product);
    for (const [name, place] of Object.entries(PLACES)) {
      const text = `---\nname: ${name}\ndescription: About-${name}\n---\nBody-${name}\n`;
      s.sandbox.folder(place, { [`${name}/SKILL.md`]: text });
    }
    await s.belay("capabilities", "approve");
    await s.belay("start", product.name, "--prompt", PROMPT);
    await s.answer(product.welcome);

    const { text } = await s.asked(PROMPT);
    // Codex lists a skill by its name alone.
    const found = NAMES.filter((name) => text.includes(`About-${name}`) || text.includes(`- ${name}: `));
    const sent = NAMES.filter((name) => text.includes(`Body-${name}`));
    assert.deepEqual([...found, ...sent].toSorted(), NAMES, `It found ${found}, and was sent ${sent}`);
  });
}
