// Choosing the target and the behaviour policy, and what each is worth.

import { html, nothing, type TemplateResult } from "lit";
import type { Policy, PolicyFormat, Quantity } from "#wasm";
import { formatNumber, quantity } from "../../charts/index.ts";
import { control } from "../../controls/control.ts";
import { choice, real } from "../../controls/settings.ts";
import { pool } from "../../engine/pool.ts";
import { explain } from "../../engine/protocol.ts";
import { csvOffer } from "../downloads.ts";
import { filePicker } from "../files.ts";
import { counted } from "../half.ts";
import { taskStatus } from "../task-view.ts";
import type { Bench, Subject } from "./bench.ts";
import type { LoadedPolicy } from "./load.ts";
import { betaOf, policyNames, type RoleName } from "./roles.ts";
import { solution, solveControls } from "./solver.ts";
import { type Role, UNIFORM } from "./state.ts";
import { modelStudy } from "./study.ts";

const ROLES = {
  target: { title: "Target", word: "target", about: "the policy to evaluate" },
  behavior: { title: "Behaviour", word: "behaviour", about: "the policy that logs the data" },
};
const SHARPNESS = [0, 0.1, 0.2, 0.5, 1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000];
const epsilon = real({ label: "Random share", symbol: "ε", value: 0.1, min: 0, max: 1, step: 0.01 });

function describe(policy: Policy): string {
  if (policy.kind === "alphaVectors") return counted(policy.vectors.length, "alpha vector");
  return policy.kind === "graph"
    ? `a graph of ${counted(policy.nodes.length, "node")}`
    : `of kind ${policy.kind}`;
}

function listed(bench: Bench, entry: LoadedPolicy): TemplateResult {
  const { name, policy, fault } = entry;
  const remove = html`<button type="button" class="quiet" aria-label="Remove ${name}" @click=${() => bench.removePolicy(entry)}>Remove</button>`;
  if (!policy)
    return html`<p class="message error" role="alert"><strong>${name}</strong> was not used. ${explain(fault)} ${remove}</p>`;
  const warnings = "warnings" in policy ? policy.warnings : [];
  return html`<p class="facts"><strong>${name}</strong> <span>${describe(policy)}</span> ${remove}</p>
    ${warnings?.map((warning) => html`<p class="message">${warning}</p>`)}`;
}

function roleControls(bench: Bench, subject: Subject, name: RoleName): TemplateResult {
  const { role, hasValues } = subject[name];
  const field = <K extends keyof Role>(
    key: K,
    setting: Parameters<typeof control<Role[K]>>[1],
  ): TemplateResult =>
    control(`${name}-${key}`, setting, role[key], (value) =>
      bench.set({ [name]: { ...role, [key]: value } }),
    );
  const policies = Object.fromEntries(policyNames(bench.loaded.policies).map((policy) => [policy, policy]));
  const softenings = { none: "None", ...(hasValues && { softmax: "Softmax" }), epsilon: "ε-greedy" };
  const format = (sharpness: number): string => formatNumber(betaOf(subject, sharpness));
  const amounts = {
    none: nothing,
    softmax: field(
      "sharpness",
      real({ label: "Sharpness", symbol: "β", value: 1, min: 0, max: 1000, stops: SHARPNESS, format }),
    ),
    epsilon: field("epsilon", epsilon),
  };
  const softening = choice({
    label: "Softening",
    value: "none",
    options: softenings as Record<Role["softening"], string>,
  });
  return html`<div class="controls">
    ${field("policy", choice({ label: "Policy", value: UNIFORM, options: policies, menu: true }))}
    ${role.policy === UNIFORM ? nothing : html`${field("softening", softening)}${amounts[role.softening]}`}
  </div>`;
}

function formatsOf(policy: Policy): [PolicyFormat, string][] {
  if (policy.kind === "epsilonGreedy" || policy.kind === "boltzmann") return formatsOf(policy.policy);
  const formats: [PolicyFormat, string][] = [["json", "JSON"]];
  if (["alphaVectors", "softmax", "graph"].includes(policy.kind)) formats.push(["alpha", ".alpha"]);
  return policy.kind === "graph" ? [...formats, ["pg", ".pg"]] : formats;
}

function roleCard(bench: Bench, subject: Subject, name: RoleName): TemplateResult {
  const { title, word, about } = ROLES[name];
  const { file: model, summary } = subject;
  const { policy } = subject[name];
  const horizon = summary.discount < 1 ? undefined : bench.state.log.horizon;
  const task = bench.follow<Quantity>(`${name}-value`, [model, policy, horizon], (options) =>
    pool.run("policyValue", { model, policy, horizon }, options),
  );
  const files = formatsOf(policy).map(([format, label]) => ({
    label,
    suffix: `-${word}.${format}`,
    make: (options: object) => pool.run("exportPolicy", { model, policy, format }, options),
  }));
  const table = () => ({ columns: ["policy", "horizon", "value"], rows: [[word, horizon, task.result]] });
  const study = () => ({ call: "value", request: { policy, horizon } });
  const worth = html`<p class="worth">Its value${horizon ? ` over ${horizon} steps` : ""} is
    <b>${quantity(task.result, { digits: 4, basis: true })}</b></p>`;
  return html`<div class="card" role="group" aria-label=${title}>
    <h3>${title} <span>${about}</span></h3>
    ${roleControls(bench, subject, name)}
    <div class="outcome">${task.status === "ready" ? worth : nothing}${taskStatus(task, "Finding its value")}</div>
    ${bench.downloads.row(`the ${word}`, files)}
    ${bench.downloads.row(`the ${word}’s value`, [csvOffer(`-${word}-value`, table), modelStudy(subject, `-${word}-value`, study)])}
  </div>`;
}

export const policyStep = (
  bench: Bench,
  subject: Subject,
  open: (...files: File[]) => unknown,
): TemplateResult =>
  html`<div class="row solve">
      ${solveControls(bench, subject)}
      <span class="muted">or</span> ${filePicker("Choose policy files", open)}
    </div>
    ${solution(bench, subject)} ${bench.loaded.policies.map((entry) => listed(bench, entry))}
    <div class="beside">${roleCard(bench, subject, "target")}${roleCard(bench, subject, "behavior")}</div>`;
