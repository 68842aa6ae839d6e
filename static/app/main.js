import { effect, untracked } from "@preact/signals";
import { render } from "preact";
import { ignoreFailure } from "./api.js";
import { App } from "./app.js";
import { html } from "./html.js";
import { current, openLocation } from "./store/chats.js";
import { online, socket } from "./store/connection.js";
import { list, reloadList } from "./store/list.js";
import { loadChoices, showFailure } from "./store/session.js";

const RUNNING_POLL_MS = 10_000;

/** Picks up what happened in other tabs, or while the connection was down. */
function catchUp() {
  if (document.hidden) return;
  current.value.refresh();
  reloadList().catch(ignoreFailure);
}

openLocation();
socket.connect();
Promise.all([reloadList(), loadChoices()]).catch(showFailure);

addEventListener("popstate", openLocation);
addEventListener("focus", catchUp);
document.addEventListener("visibilitychange", catchUp);

let wasOffline = false;
effect(() => {
  if (online.value && wasOffline) untracked(catchUp);
  wasOffline = !online.value;
});

// The socket follows only conversations that were opened; the others' running marks need asking.
setInterval(() => {
  const anyRunning = list.value?.results.some(({ active_run_id }) => active_run_id);
  if (anyRunning && !document.hidden) reloadList().catch(ignoreFailure);
}, RUNNING_POLL_MS);

render(html`<${App} />`, /** @type {HTMLElement} */ (document.getElementById("app")));
