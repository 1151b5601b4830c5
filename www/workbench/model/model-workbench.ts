// <model-workbench>: from a model and its policies to covers, coverage and estimators.
import { html, LitElement, nothing, type TemplateResult } from "lit";
import { fragmentFields } from "../../element/link.ts";
import { Bench } from "./bench.ts";
import { logStep } from "./log-step.ts";
import "./model.css";
import { policyStep } from "./policy-step.ts";
import { sourceStep } from "./source-step.ts";
import { viewOfFigure, viewsStep } from "./views-step.ts";

const LOG_NAME = /\.(csv|tsv|jsonl|ndjson)$/i;

const step = (title: string, content: unknown): TemplateResult =>
  html`<section class="step" aria-label=${title}><h2>${title}</h2>${content}</section>`;

class ModelWorkbench extends LitElement {
  readonly #bench = new Bench(this);
  #isRestored = false;
  readonly #restored = this.#bench.restore().then(() => {
    const linked = viewOfFigure(fragmentFields(location.hash).get("figure"));
    this.#isRestored = true;
    if (linked) this.#bench.set({ view: linked });
    this.requestUpdate();
  });

  readonly open = async (...files: File[]): Promise<void> => {
    await this.#restored;
    if (files.length === 1 && LOG_NAME.test(files[0].name))
      dispatchEvent(new CustomEvent("open-log", { detail: files[0] }));
    else this.#bench.open(files);
  };

  protected override createRenderRoot(): HTMLElement {
    return this;
  }

  protected override updated(): void {
    const bench = this.#bench;
    const isFaulty = bench.loaded.fault || bench.task("opening").status === "failed";
    this.dataset.state = !this.#isRestored || bench.isBusy ? "busy" : isFaulty ? "error" : "ready";
  }

  protected override render(): unknown {
    if (!this.#isRestored) return nothing;
    const bench = this.#bench;
    const { subject } = bench;
    return html`${step("Your model", sourceStep(bench, this.open))}
      ${subject ? step("Its policies", policyStep(bench, subject, this.open)) : nothing}
      ${subject ? step("What they show", viewsStep(bench, subject)) : nothing}
      ${subject ? step("A simulated log", logStep(bench, subject)) : nothing}`;
  }
}

customElements.define("model-workbench", ModelWorkbench);
