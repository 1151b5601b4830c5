// What figures that draw the core's curves share.
import { html } from "lit";
import type { Curve, Quantity } from "#wasm";
import { type Cell, formatNumber } from "../charts/index.ts";

/** One row of a figure's table for each point of each named curve. */
export const curveRows = (curves: Record<string, Curve>): Cell[][] =>
  Object.entries(curves).flatMap(([name, curve]) => curve.map(({ x, y }) => [name, x, y]));

/** An error that falls as n to minus this. */
export const errorRate = (rate: Quantity): unknown =>
  html`<span class="number" title=${rate.basis}><var>n</var><sup><span class="unseen">^</span>−${formatNumber(rate, 2)}</sup></span>`;
