// The article: keeps the address in step with the figure that was changed last.
import "./article/layout.ts";
import { BeliefCover } from "./element/belief-cover.ts";
import { fragmentFields } from "./element/link.ts";
import { figures } from "./figures/index.ts";

/** Browsers limit how often a page may rewrite its address. */
const SETTLE_MS = 300;

let timer: ReturnType<typeof setTimeout>;

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof BeliefCover)) return;
  clearTimeout(timer);
  timer = setTimeout(() => history.replaceState(null, "", target.link), SETTLE_MS);
});

const linked = fragmentFields(location.hash).get("figure");
if (linked !== null && !figures.has(linked)) {
  const textContent = `This link is damaged: there is no figure “${linked.slice(0, 40)}”. The figures show their default settings.`;
  document
    .querySelector("header")
    ?.append(
      Object.assign(document.createElement("p"), { className: "message", role: "alert", textContent }),
    );
}
