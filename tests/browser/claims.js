// What the sentence around each link in the prose says that its figure will show, by the link's words.
import { expect } from "./support.js";

const textOf = async (locator) => (await locator.allTextContents()).join(" ").replace(/\s+/g, " ");
const caption = (figure) => textOf(figure.locator(".caption"));
const picture = (figure) => textOf(figure.locator(".stage"));

/** The number that follows some words, as the page prints it: 1,234 or ≈ 4.4 × 10^−6. */
function after(words, text) {
  const found = text.match(new RegExp(`${words}[\\s≈≥≤]*(−?[\\d,]*\\.?\\d+)(?:\\s?×\\s?10\\^(−?\\d+))?`));
  expect(found, `a number after “${words}” in: ${text}`).not.toBeNull();
  return Number(`${found[1]}e${found[2] ?? 0}`.replaceAll(",", "").replaceAll("−", "-"));
}

const says = (words) => async (figure) => expect(await caption(figure)).toMatch(words);

/** The caption's numbers after each of these words lie within their ranges. */
const within = (ranges) => async (figure) => {
  for (const [words, [low, high]] of Object.entries(ranges)) {
    const found = after(words, await caption(figure));
    expect(found, words).toBeGreaterThanOrEqual(low);
    expect(found, words).toBeLessThanOrEqual(high);
  }
};

const all =
  (...checks) =>
  async (figure) => {
    for (const check of checks) await check(figure);
  };
const draws = (words) => async (figure) => expect(await picture(figure)).toMatch(words);
const errorsOf = async (figure) =>
  (await figure.locator(".stage text.gap").allTextContents()).map((text) => after("error", text));

/** The values of the map of errors, a row at a time. A tie has no number. */
async function mapOf(figure) {
  const cells = await figure.locator(".stage .pressable text").allTextContents();
  expect(cells).toHaveLength(30);
  return cells.map((text, i) => ({ column: i % 6, close: text === "tie", times: Number.parseFloat(text) }));
}

const BOUNDS = { histories: "the bound is", cover: "histories, and" };

export const CLAIMS = {
  "grows exponentially with the number of steps": within({
    "largest weight is": [0.99 * 1.6 ** 60, 1.01 * 1.6 ** 60],
  }),
  "a growl on the right cancels one on the left": says(/It is 0 from the other history’s/),
  "stay so after 60 steps": within({ "as precise as": [1, 10], ", or": [60, 100] }),
  "let the policy see only the centre of its bin": within({ "lifted value differ by up to": [0, 0.03] }),
  "bin everything": all(
    within({ "binned value differ by up to": [0.22, 0.24] }),
    draws(/binned value: one for each bin/),
  ),
  "Go to 50 bins": within({ "binned value differ by up to": [0.229 / 5.5, 0.229 / 4.5] }),
  "Make the grind rarer": all(says(/“grind”/), within({ "the gap by": [100, 200], "the factor is": [0, 1] })),
  "the paper’s own four observations": all(says(/“o3”/), within({ "the gap by": [6.25, 6.25] })),
  "can come close to doubling": within({ "the factor is": [1.95, 2] }),
  "on a line": all(draws(/all on a line/), within({ "radius takes": [1.85, 2.15] })),
  "on a sheet": all(draws(/all on a sheet/), within({ "radius takes": [3, 4] })),
  "The prices that work": all(says(/Both land/), within({ "A price of": [5.8, 9], "” and": [-3, 0.4] })),
  "Blur the sensor": all(says(/Both land/), within({ "A price of": [15, 18], "” and": [-12, -9] })),
  "Bring the pasts together": within({ "FDVF ratio is": [10, 10] }),
  "each past is sure of the state": within({ "FDVF ratio is": [1, 1] }),
  "Here that is about the paper’s": all(draws(/mismatch shrinks faster/), within({ "n\\^": [-0.27, -0.23] })),
  "blur the sensor": all(draws(/data needed grows faster/), says(/No rate follows/)),
  "the same detour for FDVF": all(draws(/Cut the policy.*the detour, 1 \+ 2 \+ 3/), says(/a window of 3/)),
  // The figure opens on 92,800 and 42.4.
  "Lengthen the horizon": within({
    [BOUNDS.histories]: [200 * 92_800, 999 * 92_800],
    [BOUNDS.cover]: [42, 43],
  }),
  "with heavy discounting": says(/pooling gains nothing/),
  "the largest weight": within({ [BOUNDS.histories]: [1e9, 1e10], [BOUNDS.cover]: [43, 100] }),
  "the conditions on the window are hard to meet": says(/no window .* meets every condition/),
  "Chart the first row": all(
    draws(
      /Bellman coverage \(lower is better\).*multiplied by 1\.\d+ per step.*it is level.*curse of memory/,
    ),
    within({ "coverage is": [1e20, 1e40], "histories, and": [1, 3] }),
  ),
  // A window of 2 gives 1.67.
  "a wider one": all(
    draws(/L∞ coverage \(lower is better\).*windows it is level/),
    within({ "histories, and": [5, 20] }),
  ),
  "a target with no memory": says(/unfair baseline.*needs only .*= 1,/),
  "it is about 110": within({ "largest weight is": [109.5, 110.5] }),
  "The worst grows about tenfold, to 63": within({ "the gap by": [62.5, 63.5], "the factor is": [0, 1] }),
  "At 100%": says(/A price of 5\.7 for “quiet” and 0\.5 for “rattle”/),
  About: within({ "n\\^": [-0.42, -0.38] }),
  "With 30 bins": within({ "Theorem 2 gives": [9.5, 10], "the gap is": [0.095, 0.105] }),
  async "Less than a factor of 2"(figure) {
    const [histories, cover] = await caption(figure).then((text) =>
      Object.values(BOUNDS).map((words) => after(words, text)),
    );
    expect(histories / cover).toBeGreaterThan(1);
    expect(histories / cover).toBeLessThan(2);
  },
};

/** These simulate many logs. */
export const COSTLY_CLAIMS = {
  async "With only the log"(figure) {
    const [histories, ...pooled] = await errorsOf(figure);
    expect(pooled.map((error) => error < histories)).toEqual([true, true]);
    expect(await picture(figure)).not.toMatch(/needs the model/);
  },
  async "For a target with a long memory"(figure) {
    await figure.getByRole("button", { name: "Show numbers" }).click();
    const rows = figure.locator(".numbers tbody tr").filter({ hasText: /^\s*Windowed IS\s*error/ });
    await expect(rows).toHaveCount(8);
    const errors = await rows.evaluateAll((all) =>
      all.map((row) => Number(row.cells[3].textContent.match(/[\d.]+/)[0])),
    );
    expect(Math.min(errors[0], errors.at(-1))).toBeGreaterThan(1.5 * Math.min(...errors));
    await figure.getByRole("button", { name: "Show numbers" }).click();
  },
  async "try the penalty on double sampling"(figure) {
    await says(/double sampling .* is the only method shown/)(figure);
    expect(await figure.evaluate(({ settings }) => settings.penalty)).toBe(1);
  },
  "beats importance sampling": all(says(/lose in none/), within({ "importance sampling in": [27, 30] })),
  async "The window"(figure) {
    const cells = await mapOf(figure);
    expect(cells.filter(({ column, close, times }) => column < 2 && (close || times < 3))).toEqual([]);
    expect(cells.filter(({ column, close, times }) => column === 5 && !close && times > 1)).toEqual([]);
  },
  "fit the beliefs to each log": all(
    draws(/fitted to the log/),
    says(/ten balls of fitted beliefs/),
    within({ "baseline in": [21, 30] }),
  ),
  "The bounds have a map too": all(says(/in 34 of the 34 cells past the dashed line/), async (figure) => {
    const labels = await figure
      .locator(".stage .pressable")
      .evaluateAll((cells) => cells.map(({ textContent }) => textContent));
    expect(labels).toHaveLength(80);
    expect(labels.filter((label) => /histories\s*0\.\d+\s*$/.test(label))).toEqual([]);
  }),
};
