// Opens a fitted model in the model tab, with the question that was being asked of the log.
import type { EvaluateRequest } from "#wasm";
import { FIRST_MODEL_WORK, newSource, type PolicyEntry } from "../model/work.ts";
import { handOver } from "../tab.ts";
import { library } from "../work/library.ts";
import { stemOf } from "../work/names.ts";
import { type ModelPiece, newPiece } from "../work/piece.ts";
import type { Fit } from "./answers.ts";
import { requestOf, type Subject } from "./requests.ts";
import type { LogSession } from "./session.ts";

const POLICY = "The log’s target";
/** The figures that have a horizon of their own. */
const FIGURES = ["example-1", "table-1", "estimators"];

async function isSame(
  piece: ModelPiece,
  text: string,
  policy: string | undefined,
  horizon: number,
): Promise<boolean> {
  const stored = await piece.policies.get(POLICY)?.files[0].blob.text();
  return piece.source?.content === text && piece.log.horizon === horizon && stored === policy;
}

async function open(
  session: LogSession,
  subject: Subject,
  fit: Fit,
  request: EvaluateRequest,
): Promise<void> {
  const { id, source, isUnkept } = session.piece;
  const { target, discount } = request;
  const horizon = Math.min(subject.log.horizon, request.horizon ?? Infinity);
  // The discount may have changed since the fit, which doesn't depend on it.
  const text =
    fit.request.discount === discount
      ? fit.text
      : JSON.stringify({ ...JSON.parse(fit.text), discount }, null, 1);
  const policy = target.kind === "table" ? JSON.stringify(target) : undefined;
  for (const piece of library.recent("model"))
    if (piece.fittedTo === id && (await isSame(piece, text, policy, horizon))) return handOver(piece);

  const name = `${stemOf(source.name)}-fitted-model.json`;
  const entry: PolicyEntry = {
    files: [{ kind: "jsonPolicy", name: POLICY, blob: new Blob([policy ?? ""]) }],
  };
  const piece = newPiece("model", name, {
    source: newSource(name, text),
    fittedTo: id,
    isUnkept,
    log: { ...FIRST_MODEL_WORK.log, horizon },
    figures: new Map(FIGURES.map((figure) => [figure, { horizon }])),
    ...(policy && {
      policies: new Map([[POLICY, entry]]),
      target: { ...FIRST_MODEL_WORK.target, policy: POLICY, softening: "none" },
    }),
  });
  void library.add(piece);
  const lost =
    "The log’s target depends on its columns, which the model doesn’t have. So the target here is QMDP, not that one.";
  handOver(piece, policy ? undefined : { text: lost });
}

export async function openFittedModel(session: LogSession, fit: Fit): Promise<void> {
  const subject = session.subject as Subject;
  try {
    await open(session, subject, fit, requestOf(subject));
  } catch (error) {
    session.tab.refuse("The fitted model", error);
  }
}
