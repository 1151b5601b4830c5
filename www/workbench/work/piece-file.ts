// A piece of work as one file: a first line, the piece as JSON, and then the bytes of each file that it holds.
// Those are never copied or encoded, so a log of any size can be saved.
//
// The first line is `beliefcover work 1 J B`: the format's version, and the sizes in bytes of the two parts. The JSON is one line,
// with the piece's `kind`, its `name`, and the fields in ../model/work.ts or ../log/work.ts; one that is left out has its default.
// There, { "$map": [[key, value], …] } is a map, and { "$bytes": [start, end] } is a file in the second part.
import { isLogWork } from "../log/work.ts";
import { isModelWork } from "../model/work.ts";
import { DEFAULTS, type Kind, newPiece, type Piece, VERSION } from "./piece.ts";

export const EXTENSION = ".beliefcover";
const SIGNATURE = "beliefcover work ";
const FIRST_LINE = /^beliefcover work (\d+) (\d+) (\d+)\n/;
const LONGEST_FIRST_LINE = 64;
const SHAPES = { model: isModelWork, log: isLogWork };

export function pieceFile(piece: Piece): Blob {
  const { id, version, created, changed, deleted, fittedTo, isUnkept, ...work } = piece;
  const blobs: Blob[] = [];
  let size = 0;
  const json = JSON.stringify(work, (_, value) => {
    if (value instanceof Map) return { $map: [...value] };
    if (!(value instanceof Blob)) return value;
    blobs.push(value);
    size += value.size;
    return { $bytes: [size - value.size, size] };
  });
  const head = new Blob([json, "\n"]);
  return new Blob([`${SIGNATURE}${VERSION} ${head.size} ${size}\n`, head, ...blobs]);
}

const startOf = (file: Blob): Promise<string> => file.slice(0, LONGEST_FIRST_LINE).text();

export const isPieceFile = async (file: File): Promise<boolean> =>
  file.name.endsWith(EXTENSION) || (await startOf(file).catch(() => "")).startsWith(SIGNATURE);

/** The piece in a file, with a new identity, so that it replaces nothing. Throws a sentence for the user. */
export async function readPieceFile(file: Blob): Promise<Piece> {
  const start = await startOf(file);
  const version = start.startsWith(SIGNATURE) ? Number.parseInt(start.slice(SIGNATURE.length), 10) : 0;
  if (version > VERSION)
    throw new Error(
      `It has format ${version}, from a later release of beliefcover, and this page reads format ${VERSION}. Open it with that release.`,
    );
  const damaged = (how: string): Error =>
    new Error(`${how} Save it again, or ask its sender for another copy.`);
  const [line, , headSize, size] = start.match(FIRST_LINE) ?? [];
  if (!line) throw damaged("It does not begin as a saved piece of work does.");
  const headEnd = line.length + Number(headSize);
  if (file.size !== headEnd + Number(size))
    throw damaged(
      `It has ${file.size} bytes in place of ${headEnd + Number(size)}, so it was cut short or altered.`,
    );

  try {
    const { kind, name, ...saved } = JSON.parse(await file.slice(line.length, headEnd).text(), (_, value) => {
      if (Array.isArray(value?.$map)) return new Map(value.$map);
      return Array.isArray(value?.$bytes)
        ? file.slice(headEnd + value.$bytes[0], headEnd + value.$bytes[1])
        : value;
    });
    const work = { ...DEFAULTS[kind as Kind], ...saved, fittedTo: undefined, isUnkept: undefined };
    if (typeof name === "string" && Object.hasOwn(SHAPES, kind) && SHAPES[kind as Kind](work))
      return newPiece(kind as Kind, name, work);
  } catch {
    // Reported below, as any other damage is.
  }
  throw damaged("Its contents are damaged.");
}
