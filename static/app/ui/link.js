import { html } from "../html.js";
import { go } from "../store/chats.js";

/** @import {ComponentChildren} from "preact" */

/** A link within the portal.
 * @param {{href: string, children: ComponentChildren}} props Any others go to it. */
export function Link({ href, children, ...rest }) {
  /** @param {MouseEvent} event */
  function follow(event) {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    go(href);
  }
  return html`<a href=${href} onClick=${follow} ...${rest}>${children}</a>`;
}
