// embed.html: shows the figure that its address names, as in embed.html?figure=table-1&horizon=200.
import "./element/belief-cover.ts";
import { attributeName } from "./controls/settings.ts";
import { ELEMENT_ATTRIBUTES, SOURCE_ATTRIBUTES } from "./element/attributes.ts";
import type { Figure } from "./element/figure.ts";
import { fragmentFields, versionProblem } from "./element/link.ts";
import { DownloadError, loadFigure } from "./element/load.ts";
import { migrate, retired, VERSION } from "./element/migrations.ts";
import { policyAddresses } from "./element/sources.ts";

const query = new URLSearchParams(location.search);
const name = query.get("figure") ?? fragmentFields(location.hash).get("figure") ?? "";
const main = document.querySelector("main") as HTMLElement;

const isLocal = (address: string): boolean =>
  URL.canParse(address, location.href) && new URL(address, location.href).origin === location.origin;

function warn(text: string): void {
  main.append(Object.assign(document.createElement("p"), { role: "alert", textContent: text }));
}

function show(figure?: Figure): void {
  const element = document.createElement("belief-cover");
  element.setAttribute("figure", name);
  // Anyone can write this address, so it sets only the figure's own attributes, and fetches only from this site.
  const allowed = [...ELEMENT_ATTRIBUTES, ...Object.keys(figure?.settings ?? {}).map(attributeName)];
  const problem = query.has("v") && versionProblem(query.get("v") ?? "");
  if (problem) warn(`The settings in this address were not used: ${problem}.`);
  for (const [key, value] of problem ? [] : migrate(query, name, Number(query.get("v") ?? VERSION))) {
    if (key === "figure" || key === "v") continue;
    if (SOURCE_ATTRIBUTES.includes(key) && ![value, ...policyAddresses(value)].every(isLocal))
      warn(
        `The ${key === "src" ? "model" : "policy"} was not loaded: ${key} must be on the same site as embed.html.`,
      );
    else if (allowed.includes(key)) element.setAttribute(key, value);
    else if (figure && !retired(name, "settings").includes(key))
      warn(`This figure has no setting “${key.slice(0, 40)}”.`);
  }
  if (figure) document.title = figure.title;
  main.append(element);
}

loadFigure(name).then(show, (error) => {
  // The element itself reports an unknown figure, with the names to choose from.
  if (!(error instanceof DownloadError)) return show();
  warn(error.message);
  const reload = (): void => location.reload();
  main.append(Object.assign(document.createElement("button"), { textContent: "Try again", onclick: reload }));
  addEventListener("online", reload);
});

// Lets the page around the frame fit it to the figure.
new ResizeObserver(() => parent.postMessage({ beliefCoverHeight: main.offsetHeight }, "*")).observe(main);
