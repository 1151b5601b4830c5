// Everything that a worker can do. An operation is a function of a request and a progress callback.
export * from "./figure.ts";
export * from "./log.ts";
export * from "./model.ts";
