// The attributes of <belief-cover>, other than its figure's settings, and what can be wrong with them.
import { attributeName, real } from "../controls/settings.ts";
import { type Figure, panelsOf } from "./figure.ts";
import { retired } from "./migrations.ts";

export const SOURCE_ATTRIBUTES = ["src", "target-src", "behavior-src"];

export const ELEMENT_ATTRIBUTES = [
  ...["figure", "number", "panel", "caption", "controls", "scale", "theme", "loading", "no-toolbar"],
  ...SOURCE_ATTRIBUTES,
];

/** The parts of a figure, other than its settings, that `controls` can name. */
const PARTS = ["none", "presets", "file", "player"];

/** HTML's own attributes, and those that frameworks add. */
const FOREIGN =
  /^(data-|aria-|item|ng-|hx-|[vx]-|_)|[:@]|^(id|class|style|slot|part|exportparts|is|role|title|lang|dir|hidden|inert|tabindex|translate|popover|nonce|autofocus|accesskey|draggable|contenteditable|spellcheck|xmlns)$/;

export const isForeign = (name: string): boolean =>
  FOREIGN.test(name) || (name.startsWith("on") && name in HTMLElement.prototype);

const SCALE = real({ label: "Scale", value: 1, min: 0.5, max: 4 });

export const scaleOf = (element: Element): number | undefined =>
  SCALE.parse(element.getAttribute("scale") ?? "");

export const words = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);

const settingNames = (figure: Figure): string[] => Object.keys(figure.settings).map(attributeName);

/** Whether the page's author chose the case to show. */
export const choosesCase = (element: Element, figure: Figure): boolean =>
  ["src", ...settingNames(figure)].some((name) => element.hasAttribute(name));

const quoted = (text: string): string => `“${text.slice(0, 40)}”`;

/** A sentence for each attribute that is unknown, or is the element's own and has a value that it can't use. */
export function attributeProblems(element: Element, figure: Figure): string[] {
  const settings = settingNames(figure);
  const known = [...settings, ...ELEMENT_ATTRIBUTES];
  const [oldSettings, oldPanels] = (["settings", "panels"] as const).map((kind) =>
    retired(element.getAttribute("figure") ?? "", kind),
  );
  const unknown = element
    .getAttributeNames()
    .filter((name) => ![...known, ...oldSettings].includes(name) && !isForeign(name));
  const problems =
    unknown.length > 0
      ? [
          `This figure has no attribute ${unknown.map(quoted).join(" or ")}. Its attributes are: ${known.join(", ")}.`,
        ]
      : [];
  const choices = {
    panel: Object.keys(panelsOf(figure)),
    theme: ["light", "dark", "auto"],
    loading: ["eager", "lazy"],
    controls: [...settings, ...PARTS],
  };
  for (const [name, allowed] of Object.entries(choices)) {
    const text = element.getAttribute(name);
    const given = text === null ? [] : name === "controls" ? words(text) : [text];
    const old = name === "panel" ? oldPanels : name === "controls" ? oldSettings : [];
    const wrong = given.find((word) => ![...allowed, ...old].includes(word));
    if (wrong !== undefined)
      problems.push(`The attribute ${name} can't be ${quoted(wrong)}. Choose from: ${allowed.join(", ")}.`);
  }
  const scale = element.getAttribute("scale");
  if (scale !== null && scaleOf(element) === undefined)
    problems.push(`The attribute scale must be ${SCALE.expected}, not ${quoted(scale)}.`);
  return problems;
}
