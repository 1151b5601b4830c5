// The views of a model and its policies, one at a time. Most are the article's own figures.
import { html, nothing, type TemplateResult } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { ref } from "lit/directives/ref.js";
import { type BeliefCover, lend } from "../../element/belief-cover.ts";
import { fragmentFields } from "../../element/link.ts";
import { episodeView } from "./episode-view.ts";
import { labelOf } from "./roles.ts";
import type { ModelSession, Subject } from "./session.ts";
import { stabilityView } from "./stability-view.ts";
import { modelStudy } from "./study.ts";
import { tablesView } from "./tables-view.ts";

type Figure = {
  name: string;
  /** What its study is of. A figure that makes many calls has none. */
  study?: string;
  /** Opening settings that suit a user's model, and the controls that the workbench's policies don't overrule. */
  attributes?: Record<string, string>;
};
type View = {
  label: string;
  figures?: Figure[];
  draw?: (session: ModelSession, subject: Subject) => unknown;
};

const VIEWS: Record<string, View> = {
  coverage: {
    label: "Covering and coverage",
    figures: [
      { name: "example-1", study: "the covers’ sizes", attributes: { horizon: "20", epsilon: "0.1" } },
      {
        name: "table-1",
        study: "Table 1",
        attributes: { horizon: "20", controls: "horizon window-length epsilon samples seed" },
      },
    ],
  },
  beliefs: { label: "Reachable beliefs", figures: [{ name: "histories", study: "the beliefs" }] },
  forgetting: {
    label: "Forgetting",
    figures: [{ name: "example-2", study: "the forgetting", attributes: { horizon: "20" } }],
  },
  estimators: {
    label: "Estimators",
    figures: [
      {
        name: "estimators",
        attributes: {
          sweep: "episodes",
          horizon: "20",
          episodes: "1000",
          runs: "10",
          methods: "is,wpdis,fqe-history,truncated-is,fdvf,fqe-cover,double-sampling",
        },
      },
    ],
  },
  episode: { label: "An episode", draw: episodeView },
  tables: { label: "Tables", draw: tablesView },
  stability: { label: "Theorem 1", draw: stabilityView },
};

const linkedFigure = (): string | null => fragmentFields(location.hash).get("figure");

/** Shows the view that holds the figure which the address names. The figure reads its own settings there. */
export function followLink(session: ModelSession): void {
  const view = Object.keys(VIEWS).find((key) =>
    VIEWS[key].figures?.some(({ name }) => name === linkedFigure()),
  );
  if (view) session.change({ view });
}

function figure(session: ModelSession, subject: Subject, { name, study, attributes = {} }: Figure): unknown {
  const { file, target, behavior } = subject;
  const element = () => document.querySelector<BeliefCover>(`belief-cover[figure="${name}"]`);
  const giveInputs = (shown?: Element): void => {
    if (!shown) return;
    for (const [key, value] of Object.entries(attributes))
      if (!shown.hasAttribute(key)) shown.setAttribute(key, value);
    const inputs = { model: file, target: target.policy, behavior: behavior.policy };
    const names = { target: labelOf(subject, "target"), behavior: labelOf(subject, "behavior") };
    const settings = session.piece.figures.get(name);
    (shown as BeliefCover)[lend]({ inputs, names, settings, isStale: session.isReading });
  };
  const remember = (): void => {
    session.change({ figures: new Map(session.piece.figures).set(name, element()?.settings ?? {}) });
    // The link would overrule these settings whenever the figure is next shown.
    if (linkedFigure() === name) history.replaceState(null, "", "#model");
  };
  const call = () => ({
    call: "figure",
    request: { name, settings: element()?.settings, target: target.policy, behavior: behavior.policy },
  });
  return keyed(
    name,
    html`<belief-cover figure=${name} loading="eager" ${ref(giveInputs)} @change=${remember}></belief-cover>
      ${study ? session.downloads.row(study, [modelStudy(subject, `-${name}`, call)]) : nothing}`,
  );
}

export function viewsStep(session: ModelSession, subject: Subject): TemplateResult {
  const keys = Object.keys(VIEWS);
  const shown = keys.includes(session.piece.view) ? session.piece.view : keys[0];
  const move = (event: KeyboardEvent): void => {
    const index = keys.indexOf(shown);
    const next = { ArrowLeft: index + keys.length - 1, ArrowRight: index + 1, Home: 0, End: keys.length - 1 }[
      event.key
    ];
    if (next === undefined) return;
    event.preventDefault();
    session.change({ view: keys[next % keys.length] });
    document.getElementById(`view-${session.piece.view}`)?.focus();
  };
  const { figures = [], draw } = VIEWS[shown];
  return html`<div class="tabs" role="tablist" aria-label="Views" @keydown=${move}>${keys.map(
    (
      key,
    ) => html`<button type="button" role="tab" id="view-${key}" aria-selected=${key === shown} aria-controls="view"
      tabindex=${key === shown ? 0 : -1} @click=${() => session.change({ view: key })}>${VIEWS[key].label}</button>`,
  )}</div>
    <div id="view" role="tabpanel" aria-labelledby="view-${shown}">
      ${figures.map((each) => figure(session, subject, each))} ${draw?.(session, subject)}
    </div>`;
}
