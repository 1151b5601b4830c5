// One episode, step by step: the belief, and why the policy acts as it does.

import { html, svg, type TemplateResult } from "lit";
import type { EpisodeData, EpisodeStep, Policy } from "#wasm";
import {
  type Bar,
  barChart,
  type DataTable,
  formatNumber,
  formatPercent,
  panels,
  responsive,
} from "../../charts/index.ts";
import { control } from "../../controls/control.ts";
import { choice, integer, seed } from "../../controls/settings.ts";
import { csvOffer } from "../downloads.ts";
import { taskStatus } from "../task-view.ts";
import { button } from "../widgets.ts";
import { heatMap, named, shorten } from "./heat-map.ts";
import type { ModelSession, Subject } from "./session.ts";
import type { ModelWork } from "./work.ts";

const SHOWN_ACTIONS = 16;
const ROLE = choice({
  label: "Policy",
  value: "target",
  options: { target: "Target", behavior: "Behaviour" },
});

function reason(policy: Policy, step: EpisodeStep): string {
  switch (policy.kind) {
    case "uniform":
      return "It picks every action equally often.";
    case "alphaVectors":
      return "It prefers the action of highest value at this belief.";
    case "softmax":
    case "boltzmann":
      return `An action’s probability grows as exp(β × its value at this belief), with β = ${formatNumber(policy.beta)}.`;
    case "graph":
      return `The observations so far have led its graph to node ${step.node}, which names the action.`;
    case "epsilonGreedy":
      return `${reason(policy.policy, step)} But ${formatPercent(policy.epsilon)} of the time it acts at random.`;
    case "leaky":
      return "It follows a fading average of the observations, and not the belief.";
    default:
      return "It looks at the end of the history, and not at the belief.";
  }
}

const timeline = (
  data: EpisodeData,
  step: number,
  width: number,
  go: (step: number) => void,
): TemplateResult =>
  heatMap({
    width,
    title: html`<span class="abstract">The belief</span> at each step, and <span class="rose">the hidden state ●</span>`,
    description: "The belief over the states at each step of the episode, with the hidden state marked",
    rows: data.states.labels,
    columns: data.steps.map((_, i) => String(i + 1)),
    cells: data.states.labels.map((_, row) => data.steps.map(({ pooled }) => pooled[row])),
    onPick: (column) => go(column + 1),
    overlay: (x, y) =>
      svg`${data.steps.map(
        ({ stateRun }, i) =>
          svg`<circle class="dot rose" cx=${x(i + 0.5)} cy=${y(stateRun + 0.5)} r=${Math.min(4, (x(1) - x(0)) / 2)} />`,
      )}<rect class="current" x=${x(step - 1)} y=${y(0)} width=${x(1) - x(0)} height=${y(data.states.labels.length) - y(0)} />`,
  });

function charts({ actions }: EpisodeData, step: EpisodeStep, width: number): TemplateResult {
  const { likeliest, others, values, probabilities } = step;
  const share = { min: 0, max: 1, ticks: [0, 0.5, 1] };
  const states: Bar[] = likeliest.map(([name, value]) => ({
    label: shorten(name, 36),
    value,
    tone: name === step.state ? "rose" : "abstract",
  }));
  if (others[0] > 0)
    states.push({ label: `${formatNumber(others[0])} others`, value: others[1], tone: "muted" });
  const rank = (action: number): number => (action === step.action ? 2 : probabilities[action]);
  const shown = [...actions.keys()]
    .sort((a, b) => rank(b) - rank(a))
    .slice(0, SHOWN_ACTIONS)
    .sort((a, b) => a - b);
  const byAction = (numbers: number[]): Bar[] =>
    shown.map((i) => ({
      label: shorten(actions[i], 36),
      value: numbers[i],
      tone: i === step.action ? "teal" : "muted",
    }));
  const chart = (title: string, bars: Bar[], mark: "bars" | "dots") => (wide: number) =>
    barChart({ width: wide, title, description: title, axis: mark === "bars" ? share : {}, bars, mark });
  return panels(width, [
    chart("The belief", states, "bars"),
    ...(values ? [chart("Each action’s value there", byAction(values), "dots")] : []),
    chart("Each action’s probability", byAction(probabilities), "bars"),
  ]);
}

const table = ({ actions, steps }: EpisodeData): DataTable => ({
  columns: [
    ...["step", "state", "observation", "belief in the state", "action", "reward", "discounted total"],
    ...actions.map((name) => `probability of ${name}`),
    ...(steps[0].values ? actions.map((name) => `value of ${name}`) : []),
  ],
  rows: steps.map((step, i) => [
    ...[i + 1, step.state, step.observation, step.onState, actions[step.action], step.reward, step.total],
    ...step.probabilities,
    ...(step.values ?? []),
  ]),
});

export function episodeView(session: ModelSession, subject: Subject): TemplateResult {
  const { episode } = session.piece;
  const set = (changes: Partial<ModelWork["episode"]>): void =>
    session.change({ episode: { ...episode, ...changes } });
  const { policy } = subject[episode.role];
  const task = session.view<EpisodeData>("episode", subject.file, { seed: episode.seed }, policy);
  const data = task.result;
  if (!data) return taskStatus(task, "Running an episode");

  const last = data.steps.length;
  const go = (step: number): void => set({ step: Math.min(last, Math.max(1, step)) });
  const step = data.steps[episode.step - 1] ?? data.steps[0];
  return html`<div class="controls">
      ${control("episode-policy", ROLE, episode.role, (role) => set({ role }))}
      ${control("step", integer({ label: "Step", value: 1, min: 1, max: last }), episode.step, go)}
      <div class="row stepper">
        ${button("‹ Back", () => go(episode.step - 1))}
        ${button("Next ›", () => go(episode.step + 1))}
      </div>
      ${control("episode-seed", seed(), episode.seed, (chosen) => set({ seed: chosen, step: 1 }))}
    </div>
    <div aria-busy=${task.status === "busy"}>
      <p class="story" role="status">At step ${episode.step} the agent ${step.observation === "(start)" ? "has seen nothing yet" : html`sees <b>${named("observation", step.observation)}</b>`}, and gives
        ${formatPercent(step.onState, 3)} to the hidden state, <b class="rose">${named("state", step.state)}</b>.
        ${task.status === "ready" ? reason(policy, step) : ""} It takes <b class="teal">${named("action", data.actions[step.action])}</b> and earns
        ${formatNumber(step.reward)}, for a discounted total of ${formatNumber(step.total)}.</p>
      ${responsive((width) => html`${timeline(data, episode.step, width, go)}${charts(data, step, width)}`)}
    </div>
    ${session.downloads.row("the episode", [csvOffer("-episode", () => table(data))])} ${taskStatus(task, "Running an episode")}`;
}
