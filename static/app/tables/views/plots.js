/** Charts as SVG. Lengths are percentages, so they fit any width with their text unscaled. */

import { formatNumber } from "../../format.js";
import { html } from "../../html.js";
import { hueAt } from "../values.js";

/** @typedef {{label: string, text: string, value: number, hue?: number, isEmpty?: boolean}} Point */

const MOST_LABELS = 12;
const MOST_DOTS = 60;

/** Round values that take in zero and all of these. @param {number[]} values */
export function ticksFor(values) {
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const rough = (high - low || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.floor(low / step);
  const length = Math.max(Math.ceil(high / step) - first, 1) + 1;
  return Array.from({ length }, (_, place) => (first + place) * step);
}

/** @param {{points: Point[], type: string, title: string, isPercent?: boolean}} props */
export function Plot({ points, type, title, isPercent }) {
  const ticks = ticksFor(points.map(({ value }) => value));
  const [low, high] = [ticks[0], ticks[ticks.length - 1]];
  const slot = 100 / points.length;
  const x = (/** @type {number} */ place) => (place + 0.5) * slot;
  const y = (/** @type {number} */ value) => (100 * (high - value)) / (high - low);
  const every = Math.ceil(points.length / MOST_LABELS);
  const thickness = Math.min(slot * 0.7, 12);
  const style = isPercent ? "percent" : "decimal";

  /** @param {Point} point @param {number} place */
  function mark({ label, text, value }, place) {
    const tip = html`<title>${label}: ${text}</title>`;
    return type === "bar"
      ? html`<rect x="${x(place) - thickness / 2}%" width="${thickness}%" rx="3"
          y="${Math.min(y(value), y(0))}%" height="${Math.abs(y(value) - y(0))}%">${tip}</rect>`
      : html`<circle cx="${x(place)}%" cy="${y(value)}%" r="4"
          opacity=${points.length > MOST_DOTS ? 0 : 1}>${tip}</circle>`;
  }

  return html`<div class="plot" role="img" aria-label=${title}>
    <svg>
      ${ticks.map(
        (tick) => html`<line x2="100%" y1="${y(tick)}%" y2="${y(tick)}%" />
          <text x="-8" y="${y(tick)}%">
            ${formatNumber(tick, { style, notation: "compact", maximumSignificantDigits: 3 })}
          </text>`,
      )}
      ${type === "line" &&
      html`<svg viewBox="0 0 100 100" preserveAspectRatio="none">
        <polyline points=${points.map(({ value }, place) => `${x(place)},${y(value)}`).join(" ")} />
      </svg>`}
      ${points.map(mark)}
    </svg>
    <div class="labels">
      ${points.map(
        ({ label }, place) =>
          place % every === 0 &&
          html`<span title=${label}
            style=${{ left: `${x(place)}%`, width: `${slot * every}%` }}>${label}</span>`,
      )}
    </div>
  </div>`;
}

/** @param {{points: Point[], title: string}} props */
export function Pie({ points, title }) {
  const shown = points.filter(({ value }) => value > 0);
  const whole = shown.reduce((sum, { value }) => sum + value, 0);
  let before = 0;
  const slices = shown.map((point, place) => {
    const share = point.value / whole;
    before += share;
    return {
      ...point,
      share,
      start: before - share,
      style: { "--hue": point.hue ?? hueAt(place), "--chroma": point.isEmpty ? "0" : "0.11" },
    };
  });
  return html`<div class="pie">
    <svg viewBox="-50 -50 100 100" role="img" aria-label=${title}>
      ${slices.map(
        ({ label, text, share, start, style }) => html`<circle r="38" pathLength="1" style=${style}
          stroke-dasharray="${share} 1"
          stroke-dashoffset=${-start}><title>${label}: ${text}</title></circle>`,
      )}
    </svg>
    <ul>
      ${slices.map(
        ({ label, share, style }) => html`<li style=${style}>
          ${label}
          <small>${formatNumber(share, { style: "percent", maximumFractionDigits: 1 })}</small>
        </li>`,
      )}
    </ul>
  </div>`;
}
