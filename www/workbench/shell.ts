// The workbench's two halves: shows the one that the address names, and hands it the files that reach the page.
import { fragmentFields } from "../element/link.ts";
import { onStorageFailure } from "./draft.ts";
import type { Half, HalfName } from "./half.ts";

const NAMES = ["model", "log"] as const;
const MODULES = {
  model: () => import("./model/model-workbench.ts"),
  log: () => import("./log/log-workbench.ts"),
};

const element = (name: HalfName): Half => document.querySelector(`${name}-workbench`) as Half;
const current = (): HalfName => (fragmentFields(location.hash).has("log") ? "log" : "model");

function complain(text: string): void {
  Object.assign(document.getElementById("shell-message") as HTMLElement, {
    textContent: text,
    hidden: false,
  });
}

/** Gives nothing if the half could not be loaded. */
async function show(name: HalfName): Promise<Half | undefined> {
  if (name !== current()) history.pushState(null, "", `#${name}`);
  for (const other of NAMES) {
    element(other).hidden = other !== name;
    const link = document.querySelector(`.halves [href="#${other}"]`) as HTMLElement;
    link.ariaCurrent = other === name ? "page" : null;
  }
  try {
    await MODULES[name]();
    return element(name);
  } catch {
    complain("Part of the workbench could not be loaded. Check the connection, and reload the page.");
  }
}

async function open(files: File[], name = current()): Promise<void> {
  if (files.length > 0) await (await show(name))?.open(...files);
}

// A half that has a better use for a drop or a paste prevents its default.
addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  document.body.classList.remove("dropping");
  const files = [...(event.dataTransfer?.files ?? [])];
  if (event.defaultPrevented || files.length === 0) return;
  event.preventDefault();
  void open(files);
});
addEventListener("paste", (event) => {
  const [field] = event.composedPath();
  if (event.defaultPrevented || (field instanceof Element && field.matches("textarea, input:read-write")))
    return;
  const text = event.clipboardData?.getData("text/plain") ?? "";
  const files = [...(event.clipboardData?.files ?? [])];
  void open(files.length > 0 || !text.trim() ? files : [new File([text], "pasted.txt")]);
});

// From `handOver`.
for (const name of NAMES)
  addEventListener(`open-${name}`, (event) => {
    void open([(event as CustomEvent<File>).detail], name);
    scrollTo({ top: 0 });
  });

onStorageFailure(() =>
  complain("This browser won't store your work, so a reload will lose it. Download what you want to keep."),
);
addEventListener("hashchange", () => show(current()));
document.querySelector('.masthead [href$="workbench.html"]')?.setAttribute("aria-current", "page");
void show(current());
