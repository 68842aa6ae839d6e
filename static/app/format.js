import { gettext, interpolate, ngettext } from "./i18n.js";

const DAY_MS = 86_400_000;

/** @param {number} value @param {Intl.NumberFormatOptions} [options] */
export const formatNumber = (value, options) =>
  value.toLocaleString(globalThis.document?.documentElement.lang, options);

/** With the commas of the page's language. @param {string[]} names */
export const formatList = (names) =>
  new Intl.ListFormat(globalThis.document?.documentElement.lang, { style: "narrow" }).format(names);

/** @param {number} value @param {string} unit */
const withUnit = (value, unit) =>
  formatNumber(value, { style: "unit", unit, maximumFractionDigits: 1 });

/** @param {number} bytes */
export function formatSize(bytes) {
  if (bytes < 2 ** 10) return `${bytes} B`;
  return bytes < 2 ** 20
    ? withUnit(bytes / 2 ** 10, "kilobyte")
    : withUnit(bytes / 2 ** 20, "megabyte");
}

/** @param {number} ms */
export const formatDuration = (ms) =>
  ms < 1000 ? withUnit(ms, "millisecond") : withUnit(ms / 1000, "second");

/** @param {number} dollars */
export const formatCost = (dollars) =>
  formatNumber(dollars, { style: "currency", currency: "USD", maximumSignificantDigits: 3 });

/** @param {number} tokens @param {number | null} dollars Null where a price is unknown. */
export function formatSpend(tokens, dollars) {
  const used = interpolate(gettext("%(count)s tokens"), { count: formatNumber(tokens) });
  return dollars === null ? used : `${formatCost(dollars)} (${used})`;
}

/** @param {number} count */
export const formatRounds = (count) =>
  interpolate(ngettext("%(count)s round", "%(count)s rounds", count), { count });

/** @param {number} count */
export const formatExperts = (count) =>
  interpolate(ngettext("%(count)s expert", "%(count)s experts", count), { count });

/** The heading under which a conversation of that time is listed. @param {Date} time */
export function dateGroup(time, now = new Date()) {
  const midnight = (/** @type {Date} */ date) => new Date(date).setHours(0, 0, 0, 0);
  // Rounded, because a day on which the clocks change is not 24 hours long.
  const days = Math.round((midnight(now) - midnight(time)) / DAY_MS);
  if (days <= 0) return gettext("Today");
  if (days === 1) return gettext("Yesterday");
  if (days <= 7) return gettext("Previous 7 days");
  return days <= 30 ? gettext("Previous 30 days") : gettext("Older");
}
