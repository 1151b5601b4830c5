// A user's files, which the page holds as blobs and workers read as bytes.

/** A copy that stays readable when the file on disk is edited or moved. */
export const copyOf = (file: Blob): Promise<Blob> => new Response(file.stream()).blob();

export const bytesOf = async (blob: Blob): Promise<Uint8Array> => new Uint8Array(await blob.arrayBuffer());

const COMPARED_BYTES = 2 ** 22;

/** Compares a stretch at a time, so that two large logs are never both in memory. */
export async function sameBytes(one: Blob, other: Blob): Promise<boolean> {
  if (one.size !== other.size) return false;
  for (let start = 0; start < one.size; start += COMPARED_BYTES) {
    const [a, b] = await Promise.all(
      [one, other].map((blob) => blob.slice(start, start + COMPARED_BYTES).arrayBuffer()),
    );
    if (indexedDB.cmp(a, b) !== 0) return false;
  }
  return true;
}
