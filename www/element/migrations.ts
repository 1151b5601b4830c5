// What each figure's earlier links mean today. This table is the only place that knows of old names and defaults.

/** The version of the links that this release writes. Raise it when a default changes or a setting goes. */
export const VERSION = 2;

/** How a figure changed from one version of links to the next. */
type Migration = {
  /** What a link meant by omitting a setting, where the next version's default is something else. */
  omitted?: string;
  /** Rewrites settings whose meaning changed. */
  convert?(fields: URLSearchParams): void;
  /** Settings and panels that went. Whatever names them opens without them. */
  settings?: string[];
  panels?: string[];
};

/** By the version that each migration starts from, and then by figure. */
const MIGRATIONS: Record<number, Record<string, Migration | undefined>> = {
  1: {
    "abstraction-error": { omitted: "model=B" },
    "belief-update": { omitted: "model=tiger&history=0,0,0,0,0,1&goal=", panels: ["chart"] },
    estimators: {
      omitted:
        "model=machine&sweep=horizon&horizon=64&methods=is,wpdis,fqe-history,truncated-is,fdvf,fqe-cover,double-sampling",
      convert(fields) {
        // A sweep of ε or T also chose the setting at which the dots were drawn, so it stays.
        const onlyForChart = ["horizon", "episodes"].includes(fields.get("sweep") ?? "");
        if (fields.get("curves") === "false" && onlyForChart) fields.set("sweep", "none");
      },
      settings: ["curves"],
      panels: ["sweep"],
    },
    "example-1": { omitted: "epsilon=0.1&horizon=20" },
    "example-2": { omitted: "model=ring&keep=0.3&mixing=0.4&beta=2&accuracy=0.8" },
    "example-3": { omitted: "model=paper", panels: ["ratios", "probabilities"] },
    guarantees: {
      omitted: "model=ring&horizon=40&discount=0.7&mixing=0.4&beta=2",
      panels: ["terms", "rivals"],
    },
    histories: { omitted: "model=C&horizon=4&epsilon=0.25" },
    limits: { omitted: "model=C", panels: ["charts"] },
    "phase-map": { omitted: "maps=both" },
    pipeline: { omitted: "discount=0.8&epsilon=0.0625&norm=linf" },
    "table-1": { omitted: "model=A&horizon=20&row=bellman", panels: ["rows"] },
    weights: { omitted: "model=A", settings: ["rank"], panels: ["paths"] },
  },
};

const since = (version: number, figure: string): Migration[] =>
  Object.entries(MIGRATIONS).flatMap(([from, figures]) =>
    Number(from) >= version && Object.hasOwn(figures, figure) ? (figures[figure] ?? []) : [],
  );

/** A link's fields, as this version would write them. A setting that the page `gives` is not filled in. */
export function migrate(
  link: URLSearchParams,
  figure: string,
  version: number,
  gives: (setting: string) => boolean = () => false,
): URLSearchParams {
  const fields = new URLSearchParams(link);
  for (const { omitted, convert, settings = [] } of since(version, figure)) {
    for (const [name, text] of new URLSearchParams(omitted))
      if (!fields.has(name) && !gives(name)) fields.set(name, text);
    convert?.(fields);
    for (const name of settings) fields.delete(name);
  }
  return fields;
}

/** The settings, or the panels, that a figure once had. */
export const retired = (figure: string, kind: "settings" | "panels"): string[] =>
  since(1, figure).flatMap((migration) => migration[kind] ?? []);
