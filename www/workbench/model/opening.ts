// Turns files into pieces of work, and gives each policy to the model that it is for.
import { copyOf, sameBytes } from "../../engine/blobs.ts";
import { type ModelFile, modelFile } from "../../engine/model-file.ts";
import { pool, type RunOptions } from "../../engine/pool.ts";
import type { Tab } from "../tab.ts";
import { library } from "../work/library.ts";
import { freeName, stemOf, without } from "../work/names.ts";
import { type ModelPiece, newPiece } from "../work/piece.ts";
import { readPolicy } from "./load.ts";
import { arePartners, nameOfPolicy, namesake, paired, policiesIn } from "./pairing.ts";
import {
  asTarget,
  FIRST_MODEL_WORK,
  type ModelSource,
  newSource,
  type PolicyFile,
  QMDP,
  UNIFORM,
} from "./work.ts";

type ModelTab = Tab<"model">;

const MODEL_KINDS = ["empty", "cassandra", "pomdpx", "jsonModel"];

const latest = (piece: ModelPiece): ModelPiece => library.get("model", piece.id) ?? piece;

export const freePolicyName = ({ policies }: ModelPiece, name: string): string =>
  freeName(name, [UNIFORM, QMDP, ...policies.keys()]);

const modelFiles = new WeakMap<ModelSource, ModelFile>();

/** The same file for one source, so that a worker reads it once. */
function fileOf(source: ModelSource): ModelFile {
  if (!modelFiles.has(source)) modelFiles.set(source, modelFile(source.content, source.name));
  return modelFiles.get(source) as ModelFile;
}

/** Whether a policy can be read against a model's text. */
async function fits(
  source: ModelSource | undefined,
  policy: PolicyFile[],
  run: RunOptions,
): Promise<boolean> {
  return Boolean(source && (await readPolicy(fileOf(source), policy, run)).policy);
}

/** Whether the piece has no model yet that a policy could be tried on. */
async function awaitsModel({ source, good }: ModelPiece, run: RunOptions): Promise<boolean> {
  if (!source || good) return !source;
  return !(await pool.run("checkModel", fileOf(source), run).catch(() => run.signal?.throwIfAborted()));
}

const fitsPiece = async (
  { source, good }: ModelPiece,
  policy: PolicyFile[],
  run: RunOptions,
): Promise<boolean> =>
  (await fits(source, policy, run)) || (good?.stamp !== source?.stamp && (await fits(good, policy, run)));

async function sameFiles(some: PolicyFile[], others: PolicyFile[]): Promise<boolean> {
  if (nameOfPolicy(some) !== nameOfPolicy(others)) return false;
  return (await Promise.all(some.map(({ blob }, i) => sameBytes(blob, others[i].blob)))).every(Boolean);
}

/** Adds a policy beside the others, and makes it the target if it fits. One that doesn't is listed with the reason. */
async function addPolicy(piece: ModelPiece, added: PolicyFile[], run: RunOptions): Promise<void> {
  // A .pg joins the .alpha of its name that came before it, and the other way round.
  const [single, partner] =
    [...latest(piece).policies].find(
      ([
        ,
        {
          files: [other, taken],
        },
      ]) =>
        added.length === 1 &&
        !taken &&
        arePartners(added[0], other) &&
        stemOf(other.name) === stemOf(added[0].name),
    ) ?? [];
  const pair = partner && paired([...partner.files, ...added]);
  const isEarly = await awaitsModel(latest(piece), run);
  const joins = pair && (isEarly || (await fitsPiece(latest(piece), pair, run)));
  const policy = joins ? pair : added;
  const isFit = joins || isEarly || (await fitsPiece(latest(piece), policy, run));

  let known: string | undefined;
  for (const [name, { files }] of latest(piece).policies) if (await sameFiles(files, policy)) known = name;
  const now = latest(piece);
  const name = known ?? freePolicyName(now, nameOfPolicy(policy));
  const others = joins ? without(now.policies, single as string) : now.policies;
  library.change(now, {
    policies: known ? others : new Map(others).set(name, { files: policy }),
    ...(isFit && { target: asTarget(now, name) }),
    ...(joins && now.behavior.policy === single && { behavior: { ...now.behavior, policy: name } }),
  });
}

/** These policies, with those of the piece's roles that they can still fill. */
function withPolicies(piece: ModelPiece, policies: ModelPiece["policies"]) {
  const role = (name: "target" | "behavior") =>
    [UNIFORM, QMDP, ...policies.keys()].includes(piece[name].policy) ? piece[name] : FIRST_MODEL_WORK[name];
  return { policies, target: role("target"), behavior: role("behavior") };
}

/** What a new model can take of an earlier piece: the policies that fit it, and the roles that they had. */
async function inheritance(earlier: ModelPiece, source: ModelSource, run: RunOptions) {
  const policies: ModelPiece["policies"] = new Map();
  for (const [name, entry] of earlier.policies)
    if (await fits(source, entry.files, run)) policies.set(name, entry);
  const { figures, log, effort } = earlier;
  return { ...withPolicies(earlier, policies), figures, log, effort };
}

/** Removes the policies that a piece began with. Those that have been added or solved further since then stay. */
function startAfresh(tab: ModelTab, begun: ModelPiece): void {
  const now = latest(begun);
  const own = [...now.policies].filter(([name, { files }]) => files !== begun.policies.get(name)?.files);
  tab.changeWithUndo("Removed the copies of the earlier model’s policies.", withPolicies(now, new Map(own)));
}

/** Gives a model the policies that were waiting for one, if they fit it. */
export async function takeWaiting(
  waiting: ModelPiece | undefined,
  piece: ModelPiece,
  run: RunOptions,
): Promise<void> {
  if (!waiting || waiting.source) return;
  for (const [name, { files }] of waiting.policies) {
    if (!(await fitsPiece(piece, files, run))) continue;
    await addPolicy(piece, files, run);
    library.change(waiting, { policies: without(latest(waiting).policies, name) });
  }
  if (latest(waiting).policies.size > 0) return;
  library.delete(waiting);
  library.erase(waiting);
}

/** The piece that already holds this file, or a new one. */
async function openModel(tab: ModelTab, source: ModelSource, run: RunOptions): Promise<ModelPiece> {
  const shown = tab.piece;
  const namesakes = [...(shown ? [shown] : []), ...library.recent("model")].filter(
    (piece) => piece.source?.name === source.name,
  );
  for (const piece of namesakes)
    if (await sameBytes(new Blob([piece.source?.content ?? ""]), new Blob([source.content]))) {
      tab.show(piece);
      return piece;
    }

  // A file of the same name is taken for a corrected copy, if some of the earlier one's policies fit it.
  const [earlier] = source.name === "pasted.txt" ? [] : namesakes.filter((piece) => !piece.source?.preset);
  const inherited = earlier && (await inheritance(earlier, source, run));
  const inherits = inherited?.policies.size > 0;
  const piece = newPiece("model", source.name, {
    ...(inherits && inherited),
    source,
    view: shown?.view ?? FIRST_MODEL_WORK.view,
  });
  tab.add(piece);
  if (inherits)
    tab.notify({
      text: "This file has the name of an earlier model, which is still saved. It starts with copies of that model’s policies.",
      actions: [["Start afresh", () => startAfresh(tab, piece)]],
    });
  return piece;
}

/** Gives a policy to the one model that it fits, or whose name it has. Failing that, asks. */
async function sharePolicy(
  tab: ModelTab,
  models: ModelPiece[],
  policy: PolicyFile[],
  run: RunOptions,
): Promise<void> {
  const fitting: ModelPiece[] = [];
  for (const model of models) if (await fitsPiece(model, policy, run)) fitting.push(model);
  const named = (some: ModelPiece[]): ModelPiece | undefined =>
    some[
      namesake(
        policy[0].name,
        some.map(({ source }) => source?.name ?? ""),
      ) ?? -1
    ];
  const exact = models.filter(({ source }) => stemOf(source?.name ?? "") === stemOf(policy[0].name));
  const owner = named(fitting) ?? named(exact) ?? (fitting.length === 1 ? fitting[0] : undefined);
  if (owner) return addPolicy(owner, policy, run);
  tab.notify({
    text: `${nameOfPolicy(policy)} fits ${fitting.length > 0 ? "more than one" : "none"} of these models, so it has not been used.`,
    isError: fitting.length === 0,
    actions: fitting.map((model) => [
      `Give it to ${latest(model).name}`,
      () => {
        const others = tab.notices;
        tab.enqueue((later) => addPolicy(model, policy, later));
        tab.notices = others;
      },
    ]),
  });
}

/** Takes any mixture of models and policies. Policies that come alone are for the open model. */
export function openFiles(tab: ModelTab, given: File[]): void {
  tab.enqueue(async (run) => {
    const shown = tab.piece;
    const [sources, policyFiles]: [ModelSource[], PolicyFile[]] = [[], []];
    for (const file of given) {
      try {
        const blob = await copyOf(file);
        const { kind, text } = await pool.run("inspectFile", blob, run);
        if (MODEL_KINDS.includes(kind)) sources.push(newSource(file.name, text ?? blob));
        else policyFiles.push({ kind, name: file.name, blob });
      } catch (error) {
        run.signal.throwIfAborted();
        tab.refuse(file.name, error);
      }
    }
    const models: ModelPiece[] = [];
    for (const source of sources) models.push(await openModel(tab, source, run));
    if (models.length === 1) await takeWaiting(shown, models[0], run);
    if (policyFiles.length === 0) return;

    if (models.length === 0) models.push(shown ?? newPiece("model", policyFiles[0].name, {}));
    if (!library.get("model", models[0].id)) tab.add(models[0]);
    for (const policy of policiesIn(policyFiles))
      await (models.length === 1 ? addPolicy(models[0], policy, run) : sharePolicy(tab, models, policy, run));
  });
}
