/** What the task agent's states and kinds are called. */

import { Ban, Check, CircleX, Clock, LoaderCircle, Pause, TriangleAlert } from "icons";
import { gettext } from "../i18n.js";
import { isActive, openApprovals } from "../reducer.js";

/** @import {Run} from "../state.js" */
/** @import {CheckResult, TaskStep} from "../types.js" */

export const TYPES = {
  code: gettext("Code"),
  file: gettext("File"),
  shell: gettext("Shell"),
  analysis: gettext("Analysis"),
  design: gettext("Design"),
  test: gettext("Test"),
};

export const PRIORITIES = {
  critical: gettext("Critical"),
  high: gettext("High"),
  medium: gettext("Medium"),
  low: gettext("Low"),
};

export const SEVERITIES = {
  critical: gettext("Critical"),
  error: gettext("Error"),
  warning: gettext("Warning"),
};

const busy = (/** @type {string} */ label) => ({ state: "running", icon: LoaderCircle, label });

export const BADGES = {
  pending: { state: "pending", icon: Clock, label: gettext("Waiting") },
  asking: { state: "waiting", icon: Clock, label: gettext("Waiting for you") },
  running: busy(gettext("Working")),
  checking: busy(gettext("Checking")),
  fixing: busy(gettext("Fixing")),
  redoing: busy(gettext("Redoing")),
  succeeded: { state: "done", icon: Check, label: gettext("Done") },
  unchanged: { state: "waiting", icon: TriangleAlert, label: gettext("No changes") },
  incomplete: { state: "waiting", icon: TriangleAlert, label: gettext("Incomplete") },
  reused: { state: "done", icon: Check, label: gettext("Kept") },
  passed: { state: "done", icon: Check, label: gettext("Passed") },
  failed: { state: "failed", icon: CircleX, label: gettext("Failed") },
  inherited: { state: "waiting", icon: TriangleAlert, label: gettext("Failed before") },
  unverified: { state: "waiting", icon: TriangleAlert, label: gettext("Unverified") },
  skipped: { state: "pending", icon: Ban, label: gettext("Not run") },
  paused: { state: "pending", icon: Pause, label: gettext("Paused") },
  stopped: { state: "pending", icon: Ban, label: gettext("Stopped") },
};

/** @param {TaskStep | undefined} step */
export const hasEnded = (step) =>
  ["succeeded", "unchanged", "failed", "skipped"].includes(step?.status ?? "");

/** @param {Run} run @param {TaskStep | undefined} step */
export function badgeOfTask(run, step) {
  if (!step) return isActive(run) ? BADGES.pending : BADGES.skipped;
  if (step.status === "succeeded" && step.truncated) return BADGES.incomplete;
  if (step.status === "succeeded" && step.reused) return BADGES.reused;
  if (hasEnded(step)) return BADGES[step.status];
  if (!isActive(run)) return BADGES.stopped;
  if (run.status === "paused") return BADGES.paused;
  const asks = openApprovals(run).some(({ path }) => path.startsWith(`task/${step.task}/`));
  return asks ? BADGES.asking : BADGES[step.status];
}

/** @param {Run} run @param {CheckResult} check */
export function badgeOfCheck(run, { name, result, severity }) {
  if (result === "running" && !isActive(run)) return BADGES.stopped;
  const isOld = result === "failed" && severity === "warning" && !name.endsWith(" install");
  return isOld ? BADGES.inherited : BADGES[result];
}
