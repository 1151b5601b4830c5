// A study: one call of a public function, which `beliefcover run` repeats. docs/command.md gives the format.

export type Study = {
  call: string;
  /** A file's name, the request that `preset` takes, or a JSON model. */
  model?: string | { preset: object } | { version: 1 };
  /** A file's name, alone or with the options of `readLog`; or the request that `simulate` takes. */
  log?: string | { path: string; columns?: object } | { simulate: object };
  /** The call's request, without its `model`. */
  request: object;
};

const plainArrays = (_: string, value: unknown): unknown =>
  ArrayBuffer.isView(value) ? Array.from(value as Float64Array) : value;

export const studyFile = ({ call, model, log, request }: Study): Blob =>
  new Blob([JSON.stringify({ version: 1, call, model, log, request }, plainArrays, 2), "\n"], {
    type: "application/json",
  });
