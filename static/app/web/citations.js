import { computed } from "@preact/signals";
import { createContext, h } from "preact";
import { useContext } from "preact/hooks";
import { pageName, showCited } from "../documents/entry.js";
import { gettext } from "../i18n.js";
import { gather, hostOf, isInvented, numbersIn, sourceAt } from "./sources.js";

/** @import {ComponentChildren} from "preact" */
/** @import {Source} from "../types.js" */

export const OUTWARD = { target: "_blank", rel: "noopener noreferrer" };

/** What had been found by the time of the answer that is being drawn. */
export const Findings = createContext(computed(() => gather([])));

/** @param {Source} source */
function marker(source) {
  const { url, title, number, page } = source;
  const name = page ? pageName(source) : [title, hostOf(url)].filter(Boolean).join(" · ");
  const attributes = { class: "citation", title: name, "aria-label": `${number}: ${name}` };
  return page
    ? h("button", { onClick: () => showCited(source), ...attributes }, number)
    : h("a", { href: url, ...OUTWARD, ...attributes }, number);
}

/** A number that no source has stays as it was written. @param {{mark: string}} props */
export function Citation({ mark }) {
  const { sources } = useContext(Findings).value;
  const numbers = numbersIn(mark);
  if (!numbers.some((number) => sources.has(number))) return mark;
  return numbers.map((number) => {
    const source = sources.get(number);
    return source ? marker(source) : `[${number}]`;
  });
}

/** @param {{href: string, text: string, isImage: boolean, children?: ComponentChildren}} props */
export function Link({ href, text, isImage, children }) {
  const found = useContext(Findings).value;
  const isCitation = /^\[?\^?\d{1,3}\]?$/.test(text);
  const source = isCitation && sourceAt(found, href);
  if (source) return marker(source);
  if (isInvented(found, href) || (isCitation && !found.texts.some((it) => it.includes(href)))) {
    const title = gettext("No tool found or opened this address.");
    const address = text && !href.endsWith(text) && ` (${href})`;
    return h("span", { class: "unfetched", title }, children, address);
  }
  return h("a", { href, ...OUTWARD, class: isImage ? "image-link" : undefined }, children);
}
