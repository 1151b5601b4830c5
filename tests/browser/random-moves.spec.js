// Seeded random moves in two browser tabs. After each, the storage and the screen must hold just what the user has made.
import { drop, expect, press, test } from "./support.js";
import { openFold, openTab, policyOf, storedRecords, switchTo } from "./workbench.js";

const MOVES = Number(process.env.MOVES ?? 240);
const SEED = Number(process.env.SEED ?? 14);
const SOON = { intervals: [0, 10, 20, 50, 100] };

const modelText = (states, mark) =>
  `# ${mark}\ndiscount: 0.5\nvalues: reward\nstates: ${states}\nactions: 2\nobservations: 2\nT: * uniform\nO: * uniform\nR: 1 : 0 : * : * 1\n`;
const policyText = (states) => `0\n${Array(states).fill(1).join(" ")}\n`;
// With two observations it opens on a table, and not on a comparison of its arms.
const logText = (mark) =>
  `obs,action,reward,pscore,note\n${["a", "b", "a", "b"].map((action, i) => `${i < 2 ? "seen" : "then"},${action},${i},0.5,${mark}`).join("\n")}\n`;

/** What the user has made, by name: the test's own account, which the page never sees. */
class User {
  pieces = new Map();
  #state = SEED;
  #count = 0;

  below(count) {
    this.#state = (this.#state * 48271) % 2147483647;
    return this.#state % count;
  }
  pick(list) {
    return list[this.below(list.length)];
  }
  mark() {
    return `n${++this.#count}`;
  }
  live(kind) {
    return [...this.pieces.values()].filter((piece) => piece.kind === kind && !piece.deleted);
  }
  make(piece) {
    this.pieces.set(piece.name, piece);
    return piece;
  }
  newModel(states) {
    const mark = this.mark();
    const text = modelText(states, mark);
    return this.make({
      kind: "model",
      name: `${mark}.pomdp`,
      states,
      text,
      policies: [],
      refused: [],
      target: "QMDP",
    });
  }
}

/** One browser tab, and the piece that it should have open of each kind. */
class BrowserTab {
  kind = "model";
  open = {};
  constructor(page) {
    this.page = page;
  }
  get tab() {
    return this.page.locator(`${this.kind}-workbench`);
  }
  get piece() {
    return this.open[this.kind];
  }
  async drop(kind, piece, ...files) {
    await drop(this.page.locator("main"), ...files);
    [this.kind, this.open[kind]] = [kind, piece];
  }
}

const withPolicy = (user, model) => {
  model.target = `${user.mark()}.alpha`;
  model.policies.push(model.target);
  return [model.target, policyText(model.states)];
};

const ANYWHERE = {
  async openModel(user, window) {
    const model = user.newModel(2 + user.below(2));
    await window.drop("model", model, [model.name, model.text]);
  },
  async dropTwoModelsWithPolicies(user, window) {
    const models = [user.newModel(2), user.newModel(3)];
    const policies = models.map((model) => withPolicy(user, model));
    await window.drop("model", models[1], ...policies, ...models.map(({ name, text }) => [name, text]));
  },
  async openLog(user, window) {
    const mark = user.mark();
    const first = { target: "Target", cells: { Target: "0.5" }, note: "" };
    const log = user.make({ kind: "log", name: `${mark}.csv`, text: logText(mark), ...first });
    await window.drop("log", log, [log.name, log.text]);
  },
  async switchPiece(user, window) {
    const piece = user.pick(user.live(window.kind));
    if (!piece) return;
    await switchTo(window.tab, piece.name);
    window.open[window.kind] = piece;
  },
  async switchKind(_, window) {
    window.kind = window.kind === "log" ? "model" : "log";
    await window.page.locator(`.kinds [href="#${window.kind}"]`).click();
  },
  reload: (_, window) => window.page.reload(),
};

const ON_A_PIECE = {
  async rename(user, { tab, piece, page }) {
    user.pieces.delete(piece.name);
    user.make(Object.assign(piece, { name: user.mark() }));
    await press(tab, "Rename");
    await tab.getByLabel("New name").fill(piece.name);
    await page.keyboard.press("Enter");
  },
  async remove(user, window, windows) {
    const { tab, piece, kind } = window;
    await press(tab, "Delete");
    await expect.poll(async () => (await stored(window.page))[piece.name].deleted, SOON).toBe(true);
    for (const other of windows.filter((other) => other !== window && other.open[kind] === piece)) {
      await expect(other.page.locator(`${kind}-workbench .piece[aria-current=true]`)).toHaveCount(0);
      other.open[kind] = undefined;
    }
    if (user.below(2)) return press(tab, "Undo");
    [piece.deleted, window.open[kind]] = [true, undefined];
  },
};

const ON_A_MODEL = {
  async edit(user, { tab, piece }) {
    const editor = tab.getByLabel("The model’s text");
    if (!(await editor.isVisible())) await tab.getByText("Edit the text").click();
    const mark = user.mark();
    piece.text = piece.text.replace(/^.*/, `# ${mark}`);
    // Every other edit changes a reward too, and so the model.
    if (mark.slice(1) % 2)
      [piece.text, piece.solution] = [piece.text.replace(/\d+\n$/, `${mark.slice(1)}0\n`), undefined];
    await editor.fill(piece.text);
  },
  dropPolicy: (user, window) => window.drop("model", window.piece, withPolicy(user, window.piece)),
  async dropUnfitPolicy(user, window) {
    window.piece.refused.push(`${user.mark()}.alpha`);
    await window.drop("model", window.piece, [window.piece.refused.at(-1), policyText(5)]);
  },
  async chooseTarget(user, { tab, piece }) {
    piece.target = user.pick(["Uniform", "QMDP", ...piece.policies]);
    await policyOf(tab).selectOption(piece.target);
  },
  async solve(_, { tab, piece }) {
    if (!piece.solution) {
      const count = piece.policies.filter((name) => name.startsWith("Point-based")).length;
      piece.solution = count > 0 ? `Point-based (${count + 1})` : "Point-based";
      piece.policies.push(piece.solution);
      // An imported policy never takes the action that pays, and every solution always does.
      if (!piece.target.startsWith("Point-based")) piece.target = piece.solution;
    }
    await press(tab, "Solve");
    await expect(tab).toHaveAttribute("data-state", "ready");
  },
};

const ON_A_LOG = {
  async typeCell(user, { tab, piece }) {
    piece.cells[piece.target] = `0.${user.below(1000)}`;
    await openFold(tab, "targets");
    await tab.getByLabel("Chance of a after seen").fill(piece.cells[piece.target]);
  },
  async copyTarget(user, { tab, piece, page }) {
    const name = user.mark();
    [piece.cells[name], piece.target] = [piece.cells[piece.target], name];
    await openFold(tab, "targets");
    await press(tab, "Duplicate the target");
    await press(tab, "Rename the target");
    await tab.getByLabel("The target’s name").fill(name);
    await page.keyboard.press("Enter");
  },
  async switchTarget(user, { tab, piece }) {
    piece.target = user.pick(Object.keys(piece.cells));
    await press(await openFold(tab, "targets"), piece.target);
  },
  async assignRole(_, { tab, piece }) {
    piece.note = piece.note ? "" : "episode";
    await openFold(tab, "log");
    await tab.getByLabel("What note holds").selectOption(piece.note);
  },
  async paste(_, { page }) {
    await page.evaluate(() => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", "action,reward\nstray,1");
      document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    });
  },
};

const expected = ({ kind, text, deleted = false, policies, refused, target, cells, note }) =>
  kind === "model"
    ? { text, deleted, policies: [...policies, ...refused].sort(), target }
    : { text, deleted, target, cells, note };

/** Every stored piece, by name, in the form of `expected`. */
async function stored(page) {
  const pieces = {};
  for (const { key, value } of await storedRecords(page)) {
    const [id, field, entry] = key;
    pieces[id] ??= { policies: {}, targets: {}, figures: {} };
    if (entry === undefined) pieces[id][field] = value;
    else pieces[id][field][entry] = value;
  }
  const view = ({ kind, source, deleted, policies, target, targets, options }) =>
    kind === "model"
      ? {
          text: source.content,
          deleted: Boolean(deleted),
          policies: Object.keys(policies).sort(),
          target: target.policy,
        }
      : {
          text: source.blob,
          deleted: Boolean(deleted),
          target,
          cells: Object.fromEntries(
            Object.entries(targets).map(([name, { table }]) => [name, table?.rows[0].cells.a ?? "0.5"]),
          ),
          note: options.columns?.episode ? "episode" : "",
        };
  return Object.fromEntries(Object.values(pieces).map((piece) => [piece.name, view(piece)]));
}

const onScreen = ({ page, kind }) =>
  page.evaluate((kind) => {
    const all = (selector, read) => [...document.querySelectorAll(`${kind}-workbench ${selector}`)].map(read);
    const [text, value] = [({ textContent }) => textContent, ({ value }) => value];
    return {
      names: all(".piece", text).sort(),
      open: all(".piece[aria-current=true]", text)[0],
      typed: all("textarea", value)[0],
      policies: all("[name=target-policy] option", text).slice(2).sort(),
      target: all("[name=target-policy]", value)[0] ?? all(".target-name[aria-current=true]", text)[0],
      cell: all("[aria-label^='Chance of a after']", value)[0],
      note: all("[aria-label='What note holds']", value)[0],
    };
  }, kind);

async function check(user, window, message) {
  const made = Object.fromEntries([...user.pieces].map(([name, piece]) => [name, expected(piece)]));
  await expect.poll(() => stored(window.page), { ...SOON, message }).toEqual(made);
  const { name: open, text, policies = [], target, cells, note } = window.piece ?? {};
  const cell = cells?.[target];
  const names = user.live(window.kind).map(({ name }) => name);
  // The editor may be closed, but if it is open it must hold this model's text.
  const screen = async () => {
    const { typed = text, ...rest } = await onScreen(window);
    return { typed, ...rest };
  };
  await expect
    .poll(screen, { ...SOON, message })
    .toEqual({ names: names.sort(), open, typed: text, policies: policies.toSorted(), target, cell, note });
}

test("no run of moves loses anything, or gives it to another file @slow", async ({ page, context }) => {
  test.setTimeout(600_000);
  const user = new User();
  const windows = [new BrowserTab(page), new BrowserTab(await context.newPage())];
  windows[1].page.on("pageerror", (error) => expect.soft(error).toBeUndefined());
  // Each tab starts with nothing open, so that what it shows later is its own doing.
  for (const { page } of windows) {
    await page.addInitScript(() => {
      for (const kind of ["model", "log"]) sessionStorage[`beliefcover-open-${kind}`] ??= "";
    });
    await openTab(page, "model");
  }

  let [window] = windows;
  const made = new Set();
  for (let move = 1; move <= MOVES; move++) {
    if (user.below(8) === 0) {
      window = windows.find((other) => other !== window);
      await window.page.bringToFront();
      await check(user, window, `on turning to the other tab, before move ${move}`);
    }
    const own = window.kind === "model" ? ON_A_MODEL : ON_A_LOG;
    const moves = window.piece ? [ANYWHERE, own, own, { ...ON_A_PIECE, ...own }][user.below(4)] : ANYWHERE;
    const name = user.pick(Object.keys(moves));
    made.add(name);
    await moves[name](user, window, windows);
    await check(user, window, `after move ${move}, ${name}`);
    // The opening view's figures would take most of the test's time.
    const tables = window.tab.getByRole("tab", { name: "Tables", selected: false });
    if (await tables.isVisible()) await tables.click();
  }
  expect(made.size).toBe(Object.keys({ ...ANYWHERE, ...ON_A_PIECE, ...ON_A_MODEL, ...ON_A_LOG }).length);
});
