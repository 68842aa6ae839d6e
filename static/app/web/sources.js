/** The pages that tools have found or read. Nothing that a model writes adds to them. */

/** @import {Run} from "../state.js" */
/** @import {Source} from "../types.js" */

/**
 * @typedef {object} Found
 * @property {Map<number, Source>} sources By number.
 * @property {string[]} texts What the user and the tools have said.
 */

/** `[1]`, `[1, 2]` or `【1】`, as in chat/web/api.py. */
export const MARK = /([[【]\^?\d{1,4}(?: ?[,，、] ?\d{1,4}){0,20}[\]】])/;
const CODE = /^ *(```|~~~)[^]*?(?:^ *\1|(?![^]))|`[^`\n]*`/gm;
const LINK = /\[\[?[^[\]\n]*\]?\]\((https?:[^\s()]+)\)/g;

/** @param {string} mark */
export const numbersIn = (mark) => (mark.match(/\d+/g) ?? []).map(Number);

/** @param {{content: string, run: Run | undefined}[]} messages @returns {Found} */
export function gather(messages) {
  /** @type {Found} */
  const found = { sources: new Map(), texts: [] };
  for (const { content, run } of messages) {
    found.texts.push(content);
    for (const step of Object.values(run?.lanes ?? {}).flat()) {
      if (step?.kind === "intervention") found.texts.push(step.text);
      if (step?.kind !== "call" || !step.result?.ok) continue;
      found.texts.push(step.result.content);
      for (const source of step.result.sources ?? []) {
        // An imported run's events may hold anything.
        if (!source.number || !(source.page || /^https?:\/\//.test(source.url))) continue;
        found.sources.set(source.number, merged(found.sources.get(source.number), source));
      }
    }
  }
  return found;
}

/** A page that was opened outranks its excerpt, and what was quoted of a document adds up.
 * @param {Source | undefined} known @param {Source} next @returns {Source} */
function merged(known, next) {
  if (!known) return next;
  const [before, added] = [known.quote ?? "", next.quote ?? ""];
  if (next.excerpt || (next.page && before.includes(added))) return known;
  return added.includes(before) ? next : { ...next, quote: `${before}\n\n${added}` };
}

/** @param {string} url */
const parse = (url) => (URL.canParse(url) ? new URL(url) : null);
/** @param {string} url */
export const hostOf = (url) => parse(url)?.host;
/** @param {string} url */
const pageOf = (url) => (parse(url)?.href ?? url).split("#")[0].replace(/\/$/, "");

/** @param {Found} found @param {string} url */
export function sourceAt({ sources }, url) {
  const page = pageOf(url);
  return [...sources.values()].find((source) => pageOf(source.url) === page);
}

/** In an answer from sources, an address that nobody gave would pass for one of them.
 * @param {Found} found @param {string} url */
export function isInvented(found, url) {
  if (!found.sources.size || sourceAt(found, url)) return false;
  const bare = url.replace(/^(https?:\/\/|mailto:)/i, "").replace(/\/$/, "");
  const literal = bare.replace(/[^\w\s]/g, "\\$&");
  const whole = new RegExp(`(?<![\\w.@-])${literal}(?!/?[.?]?[\\w%-])`);
  return !found.texts.some((text) => whole.test(text));
}

/** @param {Found} found @param {string} answer */
export function citedIn(found, answer) {
  const { sources } = found;
  if (!sources.size) return [];
  const prose = answer
    .replace(CODE, "")
    .replace(LINK, (_, url) => `[${sourceAt(found, url)?.number ?? ""}]`);
  const marks = prose.match(new RegExp(MARK, "g")) ?? [];
  const numbers = [...new Set(marks.flatMap(numbersIn))].sort((a, b) => a - b);
  return numbers.flatMap((number) => sources.get(number) ?? []);
}

/** Copied text would otherwise be left with numbers that lead nowhere.
 * @param {string} answer @param {Source[]} cited */
export function withSources(answer, cited) {
  const lines = cited.map(({ number, url, title, page }) =>
    page ? `[${number}] ${title} (${page})` : `[${number}]: ${url}`,
  );
  return cited.length ? `${answer}\n\n${lines.join("\n")}` : answer;
}
