// A file that is asked for during a computation holds the result of the settings on view, and not the one before.
import { readFile } from "node:fs/promises";
import { downloaded, expect, holdingJobs, openFigure, press, ready, test } from "./support.js";
import {
  CALL_BY_DAY,
  file,
  give,
  headline,
  openTab,
  sample,
  sampleText,
  settled,
  typeTarget,
  WITH_PROBABILITIES,
} from "./workbench.js";

test.use({ reducedMotion: "reduce" });

/** Makes a change while the workers are held, presses some buttons, and gives the files that come after the release. */
async function askDuring(page, jobs, change, buttons) {
  const files = [];
  const collect = (download) => files.push(download);
  page.on("download", collect);
  await jobs.hold();
  await change();
  for (const [scope, name] of buttons) await press(scope, `Download ${name}`);
  await jobs.release();
  await expect.poll(() => files.length).toBe(buttons.length);
  page.off("download", collect);
  return Promise.all(files.map(async (each) => readFile(await each.path(), "latin1")));
}

const text = async (scope, name) => (await downloaded(scope, name)).toString("latin1");

test("a figure's table and pictures wait, even after Stop", async ({ page }) => {
  const jobs = await holdingJobs(page);
  const figure = await openFigure(page, "table-1&horizon=3");
  const setHorizon = (horizon) =>
    figure.evaluate((element, to) => element.setAttribute("horizon", to), horizon);
  for (const [i, name] of ["CSV", "LaTeX", "SVG", "PNG"].entries()) {
    const before = await text(figure, name);
    const [during] = await askDuring(page, jobs, () => setHorizon(4 + i), [[figure, name]]);
    await ready(figure);
    expect([during === before, during === (await text(figure, name))], name).toEqual([false, true]);
  }

  const stopped = async () => {
    await setHorizon(9);
    await press(figure, "Stop");
    await expect(figure).toContainText("The drawing is of the earlier settings");
  };
  const [csv] = await askDuring(page, jobs, stopped, [[figure, "CSV"]]);
  expect(csv).toContain(" coverage,9,");
});

test("the log's report, table and study wait, and a result that is stopped gives no file", async ({
  page,
}) => {
  const jobs = await holdingJobs(page);
  const tab = await openTab(page, "log");
  await give(tab, file("calls.csv", WITH_PROBABILITIES));
  await typeTarget(tab, CALL_BY_DAY);
  await expect(headline(tab)).toHaveText(/1\.75/);
  const names = ["Report", "CSV", "Study"].map((label) => `the estimates: ${label}`);
  const before = await text(tab, names[1]);
  const neverCall = () => typeTarget(tab, { "call after day": "0", "wait after day": "1" });
  const during = await askDuring(
    page,
    jobs,
    neverCall,
    names.map((name) => [tab, name]),
  );
  await ready(tab);
  for (const [i, name] of names.entries()) expect(during[i], name).toBe(await text(tab, name));
  expect(during[1]).not.toBe(before);

  await jobs.hold();
  await typeTarget(tab, { "call after day": "1", "wait after day": "0" });
  await press(tab, "Download the estimates: CSV");
  await press(tab.locator(".progress"), "Stop");
  await expect(tab.locator(".notices")).toContainText("Nothing was downloaded for the estimates");
});

test("the model tab's files, and its figures', wait for the text that was typed", async ({ page }) => {
  const jobs = await holdingJobs(page);
  const tab = await openTab(page, "model");
  await give(tab, sample("kiln.pomdp"), sample("kiln.alpha"));
  await settled(page);
  await tab.getByText("Edit the text").click();
  const figure = tab.locator("[figure=table-1]");
  const type = (from, to) => () =>
    tab.getByLabel("The model’s text").fill(sampleText("kiln.pomdp").replace(from, to));

  const [value] = await askDuring(page, jobs, type("* 5", "* 10"), [[tab, "the target’s value: CSV"]]);
  expect(Number(value.match(/unlimited,0\.5,([\d.]+)/)[1])).toBeCloseTo(16, 6);
  await settled(page);
  const before = await text(figure, "CSV");
  const [table] = await askDuring(page, jobs, type("0.5 0.5", "0.9 0.1"), [[figure, "CSV"]]);
  await settled(page);
  expect([table === before, table === (await text(figure, "CSV"))]).toEqual([false, true]);
});

test("a figure's file waits for the model that a gallery slider asks for", async ({ page }) => {
  const jobs = await holdingJobs(page);
  const tab = await openTab(page, "model");
  await press(tab, "T-maze");
  await settled(page);
  const shorten = () => tab.getByRole("slider", { name: "Corridor" }).press("ArrowLeft");
  const [table] = await askDuring(page, jobs, shorten, [[tab.locator("[figure=table-1]"), "CSV"]]);
  expect(table).toContain("tMaze-4");
});
