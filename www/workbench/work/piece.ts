// A piece of work: one model or one log, with everything that the user has made for it.
import { FIRST_LOG_WORK, type LogWork } from "../log/work.ts";
import { FIRST_MODEL_WORK, type ModelWork } from "../model/work.ts";
import { newId } from "./names.ts";

/** The format of a piece, in the browser's storage and in its file. A new field needs only a default, not a new version. */
export const VERSION = 1;

type Header<K> = {
  id: string;
  version: number;
  kind: K;
  name: string;
  /** Times, in milliseconds since 1970. */
  created: number;
  changed: number;
  deleted?: number;
  /** The id of the log that a model was fitted to. The model is deleted with it. */
  fittedTo?: string;
  /** Whether it is held only in this page, and never written to the browser's storage. */
  isUnkept?: boolean;
};

export type ModelPiece = Header<"model"> & ModelWork;
export type LogPiece = Header<"log"> & LogWork;
export type Piece = ModelPiece | LogPiece;
export type Kind = Piece["kind"];
export type PieceOf<K extends Kind> = Extract<Piece, { kind: K }>;

export const DEFAULTS = { model: FIRST_MODEL_WORK, log: FIRST_LOG_WORK };

/** A piece with a new identity. What `work` leaves out has its default. */
export function newPiece<K extends Kind>(kind: K, name: string, work: Partial<PieceOf<K>>): PieceOf<K> {
  const now = Date.now();
  const header = {
    id: newId(),
    version: VERSION,
    kind,
    name,
    created: now,
    changed: now,
    deleted: undefined,
  };
  return { ...DEFAULTS[kind], ...work, ...header } as Piece as PieceOf<K>;
}
