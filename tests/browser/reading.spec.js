// What a reader does with the story's own figures.
import {
  CORPUS,
  centreOf,
  downloaded,
  expect,
  fontsLoaded,
  NO_CORPUS,
  openFigure,
  press,
  ready,
  settingsOf,
  test,
  unfold,
} from "./support.js";

test.use({ contextOptions: { reducedMotion: "reduce" } });

async function dragBy(page, mark, across) {
  const [x, y] = await centreOf(mark);
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + across, y, { steps: 2 });
  await page.mouse.up();
}

test("a phone's first screen holds both halves of the opening picture", async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 720 });
  await page.goto("index.html");
  const figure = page.locator("belief-cover").first();
  await ready(figure);
  await fontsLoaded(page);
  await expect(figure.locator(".stage")).toContainText(/23,328 histories.*16 balls/s);
  await expect(figure.locator(".stage svg")).toBeInViewport({ ratio: 1 });

  await press(figure, "Step back");
  await expect(figure.locator(".stage")).toContainText("3,888 histories");
  await dragBy(page, figure.getByRole("slider", { name: "Radius of the balls" }), 200);
  await expect(figure.locator(".caption")).toContainText("= 1 of one of 3 centres");
});

test("the weights wait for a guess, and pooling evens them out", async ({ page }) => {
  const figure = await openFigure(page, "weights");
  const headlines = figure.locator(".stage .headline");
  await expect(headlines).toHaveText(["100 episodes, all equal"]);
  await press(figure, "Most of them");
  await expect(figure.locator(".ask-outcome")).toContainText("Under a quarter");
  await figure.getByRole("checkbox", { name: "Pool" }).check();
  await expect(headlines).toHaveText([/^1?\d of 100/, /^[78]\d of 100/]);
});

test("another history reaches the goal, and opposite growls cancel", async ({ page }) => {
  let figure = await openFigure(page, "belief-update");
  await expect(figure.locator(".yours")).toContainText("no steps yet");
  await press(figure, "Show me a way");
  await expect(figure.locator(".challenge")).toContainText("two histories, nearly one belief");

  figure = await openFigure(page, "belief-update&model=tiger&history=0,0,0,0,0,1&goal=");
  await expect(figure.locator(".caption")).toContainText("85% tiger-left");
  await figure.getByRole("group", { name: "listen" }).getByRole("button", { name: "hear-right" }).click();
  await expect(figure.locator(".caption")).toContainText("at the start");
});

test("dragging Example 1's point to a finer radius adds balls", async ({ page }) => {
  const figure = await openFigure(page, "example-1");
  const balls = async () => Number((await figure.locator(".caption").innerText()).match(/take (\d+)/)[1]);
  const before = await balls();
  await dragBy(page, figure.getByRole("slider", { name: "Precision of the cover" }), 50);
  await expect.poll(balls).toBeGreaterThan(1.5 * before);
});

test("in Example 2, old symbols matter less as the window grows, and the prose's races come out as it says", async ({
  page,
}) => {
  const figure = await openFigure(page, "example-2");
  const gap = async () => Number((await figure.locator("text.gap").last().textContent()).replace("gap ", ""));
  const opening = await gap();
  await figure.getByRole("button", { name: "History 2, observation 7" }).click();
  await expect.poll(gap).toBeLessThan(opening / 2);
  await dragBy(page, figure.getByRole("slider", { name: "Start of the shared window" }), 400);
  expect((await settingsOf(figure)).windowLength).toBe(1);
  await expect.poll(gap).toBeGreaterThan(opening);

  const race = figure.locator(".stage");
  await expect(race).toContainText(/cost wins.*doesn’t apply.*cost outruns the gain/s);
  await expect(figure.locator(".caption")).toContainText("would give an error of about");
  await openFigure(page, "example-2&keep=0.7");
  await expect(race).toContainText("cost wins");
  await expect(figure.locator(".caption")).not.toContainText("would give an error of about");
  await openFigure(page, "example-2&model=one-hot");
  await expect(race).toContainText(/gain wins.*gain wins.*gain outruns/s);
});

test("Example 3 counts a ruled-out observation in its row, its worst case and its mean", async ({ page }) => {
  const figure = await openFigure(page, "example-3&xi=0.04&under=second");
  await expect(figure.locator(".caption")).toContainText(/seeing o1 multiplies that by\s+12.5/);
  const areas = await figure
    .locator(".stage .area")
    .evaluateAll((all) => all.map(({ width, height }) => width.baseVal.value * height.baseVal.value));
  const rows = areas.slice(1, -1);
  expect(rows).toHaveLength(4);
  expect(rows.reduce((sum, area) => sum + area) / areas.at(-1)).toBeCloseTo(1, 4);
});

test("Table 1 is exact at a thousand steps, names the fair baseline, and downloads as LaTeX", async ({
  page,
}) => {
  const figure = await openFigure(page, "table-1&model=A&horizon=1000");
  await expect(figure.locator(".caption")).toContainText(/unfair baseline.*1\.216.*2\.557/s);
  await unfold(figure);
  await expect(figure.getByRole("row", { name: "Theorem 5" })).toContainText(
    /8\.24.*203\s*exact.*1\.905\s*exact/s,
  );
  expect(String(await downloaded(figure, "LaTeX"))).toMatch(
    /\\begin\{tabular\}.*10\^\{203\}\$ & \$1\.905\$/s,
  );
});

test("a card of the limits keeps its answer until it is asked for", async ({ page }) => {
  const figure = await openFigure(page, "limits");
  const card = figure.locator(".case").nth(1);
  await expect(card.locator(".finding")).toHaveText("");
  await press(card, "Yes");
  await expect(card.locator(".finding")).toContainText("does not help");
  await card.locator("summary").click();
  await card.getByRole("slider").press("Home");
  await expect(card.locator(".finding")).toContainText("still helps");
  for (const summary of await figure.locator(".case summary").all()) await summary.click();
  await expect(figure.getByRole("slider")).toHaveCount(1);
});

test("public models fill Table 1, with every number labelled @slow", async ({ page }) => {
  test.skip(!CORPUS, NO_CORPUS);
  const figure = await openFigure(page, "table-1");
  await unfold(figure);
  for (const name of ["tiger.original", "hallway.original"]) {
    await test.step(name, async () => {
      const before = await figure.locator(".caption").innerText();
      await figure.locator("input[type=file]").setInputFiles(`${CORPUS}/gym-pomdps/${name}.pomdp`);
      await expect(figure.locator(".caption")).not.toHaveText(before, {
        useInnerText: true,
        timeout: 60_000,
      });
      await ready(figure);
      await expect(figure.locator(".table-1 tbody td .basis")).toHaveCount(12);
      // Only the FDVF ratio, which is enumerated, may be infinite.
      await expect(figure.getByRole("row").filter({ hasText: "infinite" })).toHaveText([/residual/]);
    });
  }
});
