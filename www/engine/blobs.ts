// A user's files, which the page holds as blobs and workers read as bytes.

/** A copy that stays readable when the file on disk is edited or moved. */
export const copyOf = (file: Blob): Promise<Blob> => new Response(file.stream()).blob();

export const bytesOf = async (blob: Blob): Promise<Uint8Array> => new Uint8Array(await blob.arrayBuffer());
