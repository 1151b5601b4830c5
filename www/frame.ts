// embed.html: shows the figure that its address names, as in embed.html?figure=table-1&horizon=200.
import "./element/belief-cover.ts";
import { attributeName } from "./controls/settings.ts";
import { fragmentFields, versionProblem } from "./element/link.ts";
import { figures } from "./figures/index.ts";

const query = new URLSearchParams(location.search);
const name = query.get("figure") ?? fragmentFields(location.hash).get("figure") ?? "";
const figure = await figures
  .get(name)?.()
  .catch(() => undefined);
const main = document.querySelector("main") as HTMLElement;
const element = document.createElement("belief-cover");

// Anyone can write this address, so it sets only the figure's own attributes, and fetches only from this site.
const allowed = [
  "controls",
  "theme",
  "no-toolbar",
  "src",
  ...Object.keys(figure?.settings ?? {}).map(attributeName),
];
const isLocal = (src: string): boolean =>
  URL.canParse(src, location.href) && new URL(src, location.href).origin === location.origin;

function warn(text: string): void {
  main.append(Object.assign(document.createElement("p"), { role: "alert", textContent: text }));
}

element.setAttribute("figure", name);
const problem = query.has("v") && versionProblem(query.get("v") ?? "");
if (problem) warn(`The settings in this address were not used: ${problem}.`);
for (const [key, value] of problem ? [] : query) {
  if (key === "src" && !isLocal(value))
    warn("The model was not loaded: src must be on the same site as embed.html.");
  else if (allowed.includes(key)) element.setAttribute(key, value);
  else if (figure && key !== "figure" && key !== "v")
    warn(`This figure has no setting “${key.slice(0, 40)}”.`);
}
if (figure) document.title = figure.title;
main.append(element);

// Lets the page around the frame fit it to the figure.
new ResizeObserver(() => parent.postMessage({ beliefCoverHeight: main.offsetHeight }, "*")).observe(main);
