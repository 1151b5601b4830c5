// The article: keeps its figures' settings in the browser's history, and reports a link to a figure that it lacks.
import "./article/contents.ts";
import "./article/layout.ts";
import { keepSettingsInHistory } from "./element/history.ts";
import { fragmentFields } from "./element/link.ts";
import { figures } from "./figures/index.ts";

const warning = Object.assign(document.createElement("p"), { className: "message", role: "alert" });

function checkAddress(): void {
  const linked = fragmentFields(location.hash).get("figure");
  warning.remove();
  if (linked === null || figures.has(linked)) return;
  warning.textContent = `This link is damaged: there is no figure “${linked.slice(0, 40)}”. No figure’s settings were changed.`;
  document.querySelector("header")?.append(warning);
}

keepSettingsInHistory();
checkAddress();
addEventListener("hashchange", checkAddress);
// Changing a figure rewrites the address, with no hashchange.
document.addEventListener("change", checkAddress);
