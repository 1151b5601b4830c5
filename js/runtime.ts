// Loads the WebAssembly once, and turns its traps into errors that can be understood.
import instantiate, { recordPanics, takePanic } from "../wasm/beliefcover.js";

const OUT_OF_MEMORY =
  "There is not enough memory. Use a smaller input, or free the models and logs that you no longer need. " +
  "The memory that this call had taken stays in use until the program or the page is restarted.";

let loading: Promise<void> | undefined;

/** A load that fails can be tried again. */
export function load(source: () => string | object): Promise<void> {
  loading ??= instantiate({ module_or_path: source() }).then(recordPanics, (error) => {
    loading = undefined;
    throw error;
  });
  return loading;
}

/** Rust can't return an error from a failed allocation. It executes `unreachable`, as it does after a panic. */
function explained(error: unknown): unknown {
  if (!(error instanceof WebAssembly.RuntimeError && /unreachable/i.test(error.message))) return error;
  const panic = takePanic();
  // A vector that would pass 2 GB panics before it allocates.
  if (panic && !panic.includes("capacity overflow"))
    return new Error(`This is a bug in beliefcover, which ${panic}`, { cause: error });
  return Object.assign(new Error(OUT_OF_MEMORY, { cause: error }), { code: "limit" });
}

/** The same function, except that running out of memory is a `limit` error. */
export function guarded<Call extends (...args: never[]) => unknown>(call: Call): Call {
  return new Proxy(call, {
    apply(target, _, args) {
      try {
        return Reflect.apply(target, undefined, args);
      } catch (error) {
        throw explained(error);
      }
    },
  });
}
