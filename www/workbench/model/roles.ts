// Makes the target and the behaviour policy, each from one of the model's policies and a softening.
import type { Policy } from "#wasm";
import { formatNumber } from "../../charts/format.ts";
import type { LoadedModel, LoadedPolicy } from "./load.ts";
import { FIRST_MODEL_WORK, QMDP, type Role, type RoleName, UNIFORM } from "./work.ts";

export type ResolvedPolicy = {
  /** The role in effect. It differs from the one asked for if that policy is missing, or can't be softened so. */
  role: Role;
  policy: Policy;
  /** The policy before softening. */
  plain: Policy;
  /** Whether that gives each belief a value, as a solution does. */
  hasValues: boolean;
  /** The policy that was asked for, if the default stands in for it. */
  missing?: string;
};

export const policyNames = (policies: LoadedPolicy[]): string[] => [
  UNIFORM,
  QMDP,
  ...policies.filter(({ policy }) => policy).map(({ name }) => name),
];

export const betaOf = ({ summary }: LoadedModel, sharpness: number): number => summary.qmdp.beta * sharpness;

/** The policy in a role, in words, with its softening. */
export function labelOf(subject: LoadedModel & Record<RoleName, ResolvedPolicy>, name: RoleName): string {
  const { policy, softening, sharpness, epsilon } = subject[name].role;
  if (policy === UNIFORM || softening === "none") return policy;
  const amount =
    softening === "softmax"
      ? `softmax, β = ${formatNumber(betaOf(subject, sharpness))}`
      : `ε-greedy, ε = ${epsilon}`;
  return `${policy} (${amount})`;
}

/** `given` is the policy that the role names, unless that is Uniform or QMDP. */
export function resolvePolicy(
  name: RoleName,
  asked: Role,
  model: LoadedModel,
  given?: Policy,
): ResolvedPolicy {
  const uniform: Policy = { kind: "uniform" };
  if (asked.policy === UNIFORM) return { role: asked, policy: uniform, plain: uniform, hasValues: false };
  if (!given && asked.policy !== QMDP)
    return { ...resolvePolicy(name, FIRST_MODEL_WORK[name], model), missing: asked.policy };
  const { qmdp, actions } = model.summary;
  const plain = given ?? {
    kind: "alphaVectors",
    vectors: qmdp.weights.map((values, i) => ({ action: actions[i], values })),
  };
  const hasValues =
    plain.kind === "alphaVectors" || (plain.kind === "graph" && plain.nodes.every(({ values }) => values));
  const role: Role = asked.softening === "softmax" && !hasValues ? { ...asked, softening: "none" } : asked;
  const beta = betaOf(model, role.sharpness);
  const softened: Record<Role["softening"], Policy> = {
    none: plain,
    softmax: given ? { kind: "boltzmann", policy: plain, beta } : { ...qmdp, beta },
    epsilon: { kind: "epsilonGreedy", policy: plain, epsilon: role.epsilon },
  };
  return { role, policy: softened[role.softening], plain, hasValues };
}

/** Gives the same object while nothing changes, since a new one makes every figure compute again. */
export class PolicyResolver {
  #inputs: unknown[] = [];
  #resolved?: ResolvedPolicy;

  /** While `isReading`, a policy that is not among `policies` may be about to join them, so the last result stands. */
  resolve(
    name: RoleName,
    role: Role,
    model: LoadedModel,
    policies: LoadedPolicy[],
    isReading: boolean,
  ): ResolvedPolicy {
    const given = policies.find((entry) => entry.name === role.policy)?.policy;
    const inputs = [model, JSON.stringify(role), given];
    const isAwaited = isReading && model === this.#inputs[0] && !policyNames(policies).includes(role.policy);
    if (this.#resolved && (isAwaited || inputs.every((input, i) => input === this.#inputs[i])))
      return this.#resolved;
    this.#inputs = inputs;
    this.#resolved = resolvePolicy(name, role, model, given);
    return this.#resolved;
  }
}
