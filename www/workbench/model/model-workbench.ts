// <model-workbench>: from a model and its policies to covers, coverage and estimators.
import { html, nothing } from "lit";
import { Half, handOver, step } from "../half.ts";
import { Bench } from "./bench.ts";
import { logStep } from "./log-step.ts";
import "./model.css";
import { policyStep } from "./policy-step.ts";
import { sourceStep } from "./source-step.ts";
import { followLink, viewsStep } from "./views-step.ts";

const LOG_NAME = /\.(csv|tsv|jsonl|ndjson)$/i;

class ModelWorkbench extends Half {
  readonly #bench = new Bench(this);

  protected override async restore(): Promise<void> {
    await this.#bench.restore();
    followLink(this.#bench);
    addEventListener("hashchange", () => followLink(this.#bench));
  }

  protected override take(files: File[]): void {
    if (files.length === 1 && LOG_NAME.test(files[0].name)) handOver("log", files[0]);
    else this.#bench.open(files);
  }

  protected override get condition() {
    const bench = this.#bench;
    if (bench.isBusy) return "busy";
    return bench.loaded.fault || bench.task("opening").status === "failed" ? "error" : "ready";
  }

  protected override steps(): unknown {
    const bench = this.#bench;
    const { subject } = bench;
    return html`${step("Your model", sourceStep(bench, this.open))}
      ${subject ? step("Its policies", policyStep(bench, subject, this.open)) : nothing}
      ${subject ? step("What they show", viewsStep(bench, subject)) : nothing}
      ${subject ? step("A simulated log", logStep(bench, subject)) : nothing}`;
  }
}

customElements.define("model-workbench", ModelWorkbench);
