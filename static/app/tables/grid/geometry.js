/** Where lines and columns are. The sizes are given to the stylesheet too. */

/** @import {Column, Field} from "../state.js" */
/** @import {Row} from "../types.js" */

export const LINE = 34;
export const MIN_WIDTH = 64;
export const MAX_WIDTH = 1200;
/** Browsers cannot lay out a box much taller, so a longer table scrolls in proportion. */
const MAX_HEIGHT = 8_000_000;
const SPARE_LINES = 6;
const SPARE_WIDTH = 240;

/** @type {Record<string, number | undefined>} */
const WIDTHS = { text: 180, url: 200, link: 190, multi_select: 200, datetime: 180, ai: 200 };
const [NARROW, WIDE, LETTER] = [124, 320, 7];

/** The room that a text takes, in which a Chinese character is two letters. @param {string} text */
const widthOf = (text) => text.replace(/[\u2e80-\uffff]/g, "..").length * LETTER;

/** The room that three in four of a text field's cells fit in.
 * @param {Field} field @param {Row[]} records */
export function usualWidth({ name, type }, records) {
  const texts = type === "text" ? records.map(({ fields }) => fields[name]) : [];
  const widths = texts.flatMap((text) => (typeof text === "string" ? widthOf(text) : []));
  return widths.sort((a, b) => a - b)[Math.floor(widths.length * 0.75)] ?? 0;
}

/** A heading gets the room for its name, within reason.
 * @param {Field[]} fields @param {Record<string, number>} widths @param {Row[]} sample
 * @returns {Column[]} */
export function placeColumns(fields, widths, sample = []) {
  let right = 0;
  return fields.map((field) => {
    const usual = usualWidth(field, sample);
    const natural = Math.max(
      usual ? clamp(usual + 32, NARROW, WIDE) : (WIDTHS[field.type] ?? NARROW),
      Math.min(widthOf(field.name) + 64, 260),
    );
    const width = Math.max(widths[field.id] ?? natural, MIN_WIDTH);
    right += width;
    return { field, left: right - width, width };
  });
}

/**
 * @param {number} count Lines. @param {number} room The height in which they show.
 * @returns The height of the scrolling box, and how far the lines move for each of its pixels.
 */
export function scaleOf(count, room) {
  const height = Math.min(count * LINE, MAX_HEIGHT);
  return { height, ratio: height < count * LINE ? (count * LINE - room) / (height - room) : 1 };
}

/** The lines to draw, and where in the box the first of them goes.
 * @param {number} count @param {number} room @param {number} scrollTop */
export function linesInSight(count, room, scrollTop) {
  const { height, ratio } = scaleOf(count, room);
  const scrolled = Math.max(Math.min(scrollTop, height - room), 0);
  const offset = Math.round(scrolled * ratio);
  const first = Math.max(Math.floor(offset / LINE) - SPARE_LINES, 0);
  const last = Math.min(Math.ceil((offset + room) / LINE) + SPARE_LINES, count - 1);
  return { first, last, offset, top: first * LINE - offset + scrolled };
}

/**
 * The lines in sight, each in the place that it had before: the one that scrolls in takes the
 * element of the one that left. Adding an element would have the browser restyle them all.
 * @param {{first: number, last: number, room: number}} view @returns {(number | null)[]}
 */
export function slotsOf({ first, last, room }) {
  const slots = Array(Math.ceil(room / LINE) + 2 * SPARE_LINES + 2).fill(null);
  for (let line = first; line <= last; line++) slots[line % slots.length] = line;
  return slots;
}

/** @param {Column[]} columns @param {number} scrollLeft @param {number} width */
export function columnsInSight(columns, scrollLeft, width) {
  const from = columns.findIndex((it) => it.left + it.width > scrollLeft - SPARE_WIDTH);
  const to = columns.findLastIndex((it) => it.left < scrollLeft + width + SPARE_WIDTH);
  return { from: Math.max(from, 0), to };
}

/** The nearest scroll position that shows a stretch, or its start if not all of it fits.
 * @param {number} scrolled @param {number} room @param {number} start @param {number} length */
export const nearest = (scrolled, room, start, length) =>
  Math.min(Math.max(scrolled, start + length - room), start);

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.max(Math.min(value, high), low);
