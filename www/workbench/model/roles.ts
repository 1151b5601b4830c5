// Makes the target and the behaviour policy from a policy on offer and a softening.
import type { Policy } from "#wasm";
import type { LoadedModel, LoadedPolicy } from "./load.ts";
import { OPENING, QMDP, type Role, UNIFORM } from "./state.ts";

export type RoleName = "target" | "behavior";

export type Cast = {
  /** The role as it is played, which differs from the one asked for if that is not on offer. */
  role: Role;
  policy: Policy;
  /** Whether the policy before softening values beliefs, as a solution does. */
  hasValues: boolean;
};

export const policyNames = (policies: LoadedPolicy[]): string[] => [
  UNIFORM,
  QMDP,
  ...policies.filter(({ policy }) => policy).map(({ name }) => name),
];

export const betaOf = ({ summary }: LoadedModel, sharpness: number): number => summary.qmdp.beta * sharpness;

function cast(name: RoleName, asked: Role, model: LoadedModel, given?: Policy): Cast {
  if (asked.policy === UNIFORM) return { role: asked, policy: { kind: "uniform" }, hasValues: false };
  if (!given && asked.policy !== QMDP) return cast(name, OPENING[name], model);
  const { qmdp, actions } = model.summary;
  const policy = given ?? {
    kind: "alphaVectors",
    vectors: qmdp.weights.map((values, i) => ({ action: actions[i], values })),
  };
  const hasValues =
    policy.kind === "alphaVectors" || (policy.kind === "graph" && policy.nodes.every(({ values }) => values));
  const role: Role = asked.softening === "softmax" && !hasValues ? { ...asked, softening: "none" } : asked;
  const beta = betaOf(model, role.sharpness);
  const softened: Record<Role["softening"], Policy> = {
    none: policy,
    softmax: given ? { kind: "boltzmann", policy, beta } : { ...qmdp, beta },
    epsilon: { kind: "epsilonGreedy", policy, epsilon: role.epsilon },
  };
  return { role, policy: softened[role.softening], hasValues };
}

/** Gives the same object while nothing changes, since a new one makes every figure compute again. */
export class Casting {
  #inputs: unknown[] = [];
  #cast?: Cast;

  of(name: RoleName, role: Role, model: LoadedModel, policies: LoadedPolicy[]): Cast {
    const given = policies.find((entry) => entry.name === role.policy)?.policy;
    const inputs = [JSON.stringify(role), model, given];
    if (!this.#cast || inputs.some((input, i) => input !== this.#inputs[i]))
      this.#cast = cast(name, role, model, given);
    this.#inputs = inputs;
    return this.#cast;
  }
}
