// Choosing the target and the behaviour policy, and what each is worth.

import { html, nothing, type TemplateResult } from "lit";
import type { Policy, PolicyFormat, Quantity } from "#wasm";
import { count, formatNumber, quantity } from "../../charts/index.ts";
import { control } from "../../controls/control.ts";
import { choice, real } from "../../controls/settings.ts";
import { pool, type RunOptions } from "../../engine/pool.ts";
import { explain } from "../../engine/protocol.ts";
import { csvOffer } from "../downloads.ts";
import { filePicker } from "../files.ts";
import { taskStatus } from "../task-view.ts";
import { messages } from "../widgets.ts";
import { without } from "../work/names.ts";
import { holdFor, type LoadedPolicy } from "./load.ts";
import { freePolicyName } from "./opening.ts";
import { betaOf, labelOf, policyNames } from "./roles.ts";
import type { ModelSession, Subject } from "./session.ts";
import { solution, solveControls } from "./solution-view.ts";
import { modelStudy } from "./study.ts";
import { FIRST_MODEL_WORK, type ModelWork, type Role, type RoleName, UNIFORM } from "./work.ts";

const ROLES = {
  target: { title: "Target", word: "target", about: "the policy to evaluate" },
  behavior: { title: "Behaviour", word: "behaviour", about: "the policy that logs the data" },
};
const SHARPNESS = [0, 0.1, 0.2, 0.5, 1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000];
const epsilon = real({
  label: "Probability of a random action",
  symbol: "ε",
  value: 0.1,
  min: 0,
  max: 1,
  step: 0.01,
});

function describe(policy: Policy): string {
  if (policy.kind === "alphaVectors") return count(policy.vectors.length, "alpha vector");
  return policy.kind === "graph"
    ? `a graph of ${count(policy.nodes.length, "node")}`
    : `of kind ${policy.kind}`;
}

function listed(
  session: ModelSession,
  subject: Subject,
  { name, entry, policy, fault }: LoadedPolicy,
): TemplateResult {
  const discard = (): void => {
    const { piece, tab } = session;
    const roles = (["target", "behavior"] as const).filter((role) => piece[role].policy === name);
    const rolesOf = (work: ModelWork) => Object.fromEntries(roles.map((role) => [role, work[role]]));
    tab.changeWithUndo(
      `Removed ${name}.`,
      { policies: without(piece.policies, name), ...rolesOf(FIRST_MODEL_WORK) },
      (now) => ({
        policies: new Map(now.policies).set(freePolicyName(now, name), entry),
        ...rolesOf(piece),
      }),
    );
  };
  const remove = html`<button type="button" class="quiet" aria-label="Remove ${name}" @click=${discard}>Remove</button>`;
  if (!policy)
    return html`<p class="message error" role="alert"><strong>${name}</strong> was not used. ${explain(fault)} ${remove}</p>`;
  const isEarlier = entry.solved && !holdFor(entry.solved, subject);
  return html`<p class="facts policy"><strong>${name}</strong> <span>${describe(policy)}${isEarlier ? ", solved for an earlier version of this model" : ""}</span> ${remove}</p>
    ${messages(("warnings" in policy && policy.warnings) || [])}`;
}

function roleControls(session: ModelSession, subject: Subject, name: RoleName): TemplateResult {
  const { role, hasValues } = subject[name];
  const field = <K extends keyof Role>(
    key: K,
    setting: Parameters<typeof control<Role[K]>>[1],
  ): TemplateResult =>
    control(`${name}-${key}`, setting, role[key], (value) =>
      session.change({ [name]: { ...role, [key]: value } }),
    );
  const policies = Object.fromEntries(policyNames(session.loaded.policies).map((policy) => [policy, policy]));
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

/** A policy's value over some steps, or with no `horizon` over unlimited steps. */
type Worth = { horizon?: number; value: Quantity };

/** Both values are given, since the figures and the simulated log count a fixed number of steps. */
async function worthOf(
  { file: model, summary }: Subject,
  policy: Policy,
  steps: number,
  run: RunOptions,
): Promise<Worth[]> {
  const found: Worth[] = [];
  for (const horizon of summary.discount < 1 ? [undefined, steps] : [steps])
    found.push({ horizon, value: await pool.run("policyValue", { model, policy, horizon }, run) });
  return found;
}

function roleCard(session: ModelSession, subject: Subject, name: RoleName): TemplateResult {
  const { title, word, about } = ROLES[name];
  const { file: model, summary } = subject;
  const { policy, role, missing } = subject[name];
  const steps = session.piece.log.horizon;
  const task = session.derive(`${name}-value`, [model, policy, steps], (run) =>
    worthOf(subject, policy, steps, run),
  );
  const values = task.status === "ready" ? task.result : undefined;
  const files = formatsOf(policy).map(([format, label]) => ({
    label,
    suffix: `-${word}.${format}`,
    make: (options: object) => pool.run("exportPolicy", { model, policy, format }, options),
  }));
  const table = () => ({
    columns: ["role", "policy", "steps", "discount", "value"],
    rows: (values ?? []).map(({ horizon, value }) => [
      word,
      labelOf(subject, name),
      String(horizon ?? "unlimited"),
      summary.discount,
      value,
    ]),
  });
  const study = () => ({ call: "value", request: { policy, horizon: values?.[0].horizon } });
  const worth = ({ horizon, value }: Worth, i: number): TemplateResult =>
    html`${i > 0 ? ", and " : ""}<b>${quantity(value, { digits: 4, basis: true })}</b> over ${horizon ? count(horizon, "step") : "unlimited steps"}`;
  return html`<div class="card" role="group" aria-label=${title}>
    <h3>${title} <span>${about}</span></h3>
    ${missing ? html`<p class="message">${missing} can’t be used with this text of the model, so ${role.policy} stands in for it.</p>` : nothing}
    ${roleControls(session, subject, name)}
    <div class="outcome">${values ? html`<p class="worth">Its value is ${values.map(worth)}.</p>` : nothing}${taskStatus(task, "Finding its value")}</div>
    ${session.downloads.row(`the ${word}`, files)}
    ${session.downloads.row(`the ${word}’s value`, values ? [csvOffer(`-${word}-value`, table), modelStudy(subject, `-${word}-value`, study)] : [])}
  </div>`;
}

export const policyStep = (session: ModelSession, subject: Subject): TemplateResult =>
  html`<div class="row solve">
      ${solveControls(session)}
      <span class="muted">or</span> ${filePicker("Choose policy files")}
    </div>
    ${solution(session, subject)} ${session.loaded.policies.map((policy) => listed(session, subject, policy))}
    <div class="beside">${roleCard(session, subject, "target")}${roleCard(session, subject, "behavior")}</div>`;
