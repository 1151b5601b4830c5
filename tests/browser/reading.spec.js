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
  for (const name of ["Table 1", "Example 1", "Example 2", "Example 3"])
    await expect(page.getByRole("link", { name, exact: true })).toBeInViewport();

  await press(figure, "Step back");
  await expect(figure.locator(".stage")).toContainText("3,888 histories");
  await dragBy(page, figure.getByRole("slider", { name: "Radius of the balls" }), 200);
  await expect(figure.locator(".caption")).toContainText("= 1 of the centre");
  await expect(figure.locator(".stage")).toContainText("3 balls");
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

test("every pooled episode is drawn inside the triangle", async ({ page }) => {
  const figure = await openFigure(page, "weights&pool=true");
  const outside = await figure.locator(".stage svg").evaluate((drawing) => {
    const triangle = drawing.querySelector("clipPath + g + path");
    const dots = [...drawing.querySelectorAll(".weights.abstract circle")];
    return dots.map(({ style }) => {
      const { e, f } = new DOMMatrix(style.transform);
      return !triangle.isPointInFill(new DOMPoint(e, f));
    });
  });
  expect(outside).toEqual(Array(100).fill(false));
});

test("a slider shows the weights at once, with no guess", async ({ page }) => {
  const figure = await openFigure(page, "weights");
  await figure.locator("input[name=horizon]").press("End");
  await expect(figure.locator(".stage")).toContainText(/of 100 carr.*after 60 steps/s);
});

test("while the opening picture plays, its caption gives no other counts", async ({ page }) => {
  const figure = await openFigure(page, "histories");
  await press(figure, "Step back");
  await expect(figure.locator(".stage")).toContainText("3,888 histories");
  await expect(figure.locator(".caption")).not.toContainText(/23,328|\b16\b/);
});

test("prices that are dragged to the right place land both averages", async ({ page }) => {
  const figure = await openFigure(page, "fdvf");
  await expect(figure.locator(".caption")).toContainText("Not yet");
  const [quiet, rattle] = ["quiet", "rattle"].map((name) => figure.getByRole("slider", { name }));
  const unit = ((await centreOf(quiet))[0] - (await centreOf(rattle))[0]) / 10;
  // The values 5.74 and 0.47 are 5.26 apart, so with a sensor of 75% the prices are twice as far apart.
  await dragBy(page, quiet, (8.37 - 11) * unit);
  await dragBy(page, rattle, (-2.16 - 1) * unit);
  await expect(figure.locator(".caption")).toContainText("Both land");
  await figure.locator("input[name=accuracy]").press("Home");
  await expect(figure.locator(".caption")).toContainText("Not yet");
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
  const balls = async () =>
    Number((await figure.locator(".caption").innerText()).match(/has (\d+)\s+balls/)[1]);
  const before = await balls();
  await dragBy(page, figure.getByRole("slider", { name: "Precision of the cover" }), 50);
  await expect.poll(balls).toBeGreaterThan(1.5 * before);
});

test("in Example 2, the mismatch shrinks faster until the sensor is blurred, and old symbols matter less as the window grows", async ({
  page,
}) => {
  const figure = await openFigure(page, "example-2");
  // The printed factors must give the printed rate, by the article's formula.
  const [gain, cost, rate] = (await figure.locator(".stage").textContent())
    .match(/÷ ([\d.]+) each time.*× ([\d.]+) each time.*mismatch shrinks faster.*−([\d.]+)/s)
    .slice(1)
    .map(Number);
  expect(gain).toBe(2.5);
  expect((1 - Math.log(cost) / Math.log(gain)) / 2).toBeCloseTo(rate, 2);
  await press(figure, "Blur the sensor");
  await expect(figure.locator(".stage")).toContainText("data needed grows faster");
  await expect(figure.locator(".caption")).toContainText("largest weight alone would suggest");

  await openFigure(page, "example-2&model=workshop&panel=tapes");
  const gap = async () => Number((await figure.locator("text.gap").last().textContent()).replace("gap ", ""));
  const opening = await gap();
  await figure.getByRole("button", { name: "History 2, observation 7" }).click();
  await expect.poll(gap).toBeLessThan(opening / 2);
  await dragBy(page, figure.getByRole("slider", { name: "Start of the shared window" }), 400);
  expect((await settingsOf(figure)).windowLength).toBe(1);
  await expect.poll(gap).toBeGreaterThan(opening);
});

test("Example 3 counts a ruled-out observation in its row, its worst case and its mean", async ({ page }) => {
  const figure = await openFigure(page, "example-3&model=paper&xi=0.04&under=second");
  await expect(figure.locator(".caption")).toContainText(
    /“o1” multiplies the gap by\s+12.5.*the factor is\s+1\..*rules this out/s,
  );
  await expect(figure.locator(".stage")).toContainText("4% of the time, if the hollow dot is right †");
});

test("Table 1 is exact at a thousand steps, names the fair baseline, and downloads as LaTeX", async ({
  page,
}) => {
  const figure = await openFigure(page, "table-1&model=A&horizon=1000");
  await expect(figure.locator(".caption")).toContainText(/unfair baseline.*1\.216.*2\.557/s);
  await expect(figure.getByRole("row", { name: "Theorem 5" })).toContainText(
    /†\s*8\.24.*203\s*grows exponentially with H\s*1\.9\s*levels off/s,
  );
  expect(String(await downloaded(figure, "LaTeX"))).toMatch(
    /\\begin\{tabular\}.*10\^\{203\}\$ & \$1\.905\$/s,
  );
});

test("a card of the limits changes its answer with its slider", async ({ page }) => {
  const figure = await openFigure(page, "limits");
  const card = figure.locator(".case").nth(1);
  await expect(card.locator(".finding")).toContainText("does not help");
  await card.locator("summary").click();
  await card.getByRole("slider").press("Home");
  await expect(card.locator(".finding")).toContainText("still helps");
  for (const summary of await figure.locator(".case summary").all()) await summary.click();
  await expect(figure.getByRole("slider")).toHaveCount(1);
});

test("public models fill Table 1, with every number labelled @slow", async ({ page }) => {
  test.skip(!CORPUS, NO_CORPUS);
  const figure = await openFigure(page, "table-1&horizon=20");
  for (const name of ["tiger.original", "hallway.original"]) {
    await test.step(name, async () => {
      const before = await figure.locator(".caption").innerText();
      await figure.locator("input[type=file]").setInputFiles(`${CORPUS}/gym-pomdps/${name}.pomdp`);
      await expect(figure.locator(".caption")).not.toHaveText(before, {
        useInnerText: true,
        timeout: 60_000,
      });
      await ready(figure);
      await expect(figure.locator(".table-1 tbody td .answer > [title]")).toHaveCount(12);
      // Only the FDVF ratio, which is enumerated, may be infinite.
      await expect(figure.getByRole("row").filter({ has: page.locator("[title=infinite]") })).toHaveText([
        /FDVF ratio/,
      ]);
    });
  }
});
