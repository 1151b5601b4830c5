// A study of the model in use, which holds the model where it can.
import type { Study } from "../../controls/study.ts";
import { pool } from "../../engine/pool.ts";
import { type Offer, studyOffer } from "../downloads.ts";
import type { Subject } from "./session.ts";

const MOST_BYTES = 1e6;
const MOST_STATES = 1000;

export function modelStudy(
  { source, file, summary }: Subject,
  suffix: string,
  call: () => Omit<Study, "model">,
): Offer {
  const { preset, name } = source;
  if (preset) return studyOffer(suffix, async () => ({ ...call(), model: { preset } }));
  if (file.blob.size > MOST_BYTES || summary.states > MOST_STATES)
    return studyOffer(suffix, async () => ({ ...call(), model: name }), [
      `The model is too large to go inside the study. Keep ${name} beside it.`,
    ]);
  return studyOffer(suffix, async (options) => {
    const { blob } = await pool.run("exportModel", { model: file }, options);
    return { ...call(), model: JSON.parse(await blob.text()) };
  });
}
