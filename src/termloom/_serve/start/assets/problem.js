// The command line's message, and the field that stands for each option that it names.

import { warning } from "./server.js";
import { h } from "./shared.js";

export const LABELS = {
  text_column: "Text",
  patient_column: "Patient",
  date_column: "Date",
  group_by: "Group",
  date_order: "Order of dates",
  id_column: "Note id",
  encoding: "Encoding",
};

const flagOf = (setting) => `--${setting.replace("_", "-")}`;

export const settingsIn = (message) => Object.keys(LABELS).filter((setting) => message?.includes(flagOf(setting)));

// `hasField` says whether the page offers a setting now.
export function problem(message, hasField = () => true) {
  const hint = (setting) =>
    h("p", { class: "small" }, "Here, ", h("code", {}, flagOf(setting)), ` is the field “${LABELS[setting]}”.`);
  return warning(h("p", {}, message), settingsIn(message).filter(hasField).map(hint));
}
