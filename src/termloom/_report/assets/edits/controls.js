// Making and undoing edits, and saying so where the reader can see it.

import { address, link } from "../address.js";
import { fill, h } from "../dom.js";
import { storageFailed } from "../storage.js";
import { button, note, tag } from "../widgets.js";
import { inWords, removal } from "./entries.js";
import { isServed, server } from "./server.js";
import { changeEdits, editRows } from "./wanted.js";

const confirmation = h("div", { class: "confirmation", role: "status" });
const serverNews = h("div", { class: "server", role: "status" });
export const messages = h("section", { class: "messages", "aria-label": "Messages" }, serverNews, confirmation);

export const hasUnsavedEdits = () => (isServed ? server.unsent.length > 0 : storageFailed());

// The second click of a double click would land on whatever has taken the button's place.
export function editButton(label, act, attributes) {
  return button(label, (event) => event.detail < 2 && act(), { class: "quiet", ...attributes });
}

export const dismissConfirmation = () => fill(confirmation);

export function announce(...content) {
  const close = button("×", dismissConfirmation, { class: "quiet", "aria-label": "Dismiss" });
  fill(confirmation, h("div", {}, content), close);
}

export function edit(...changes) {
  const undoing = changeEdits(changes);
  const undo = () => {
    changeEdits(undoing);
    announce("Taken back.");
  };
  const main = changes.find((change) => !change.remove) ?? changes[0];
  const kept = storageFailed() ? "This browser keeps nothing, so download " : "It waits for the next run, in ";
  announce(
    `${main.remove ? "Undone: " : ""}${inWords(main)}. `,
    !isServed && [kept, link(address("edits"), "your edits"), ". "],
    editButton("Take back", undo),
  );
}

export function showServerNews() {
  const { activity, done, total, error } = server.state;
  let news = server.refusal ?? (error && `Your edits are saved, but could not be applied. ${error}`);
  if (!server.reachable) {
    const unsent = server.unsent.length ? " Your latest edits are not saved: download them under Edits." : "";
    news = `The server does not answer. Start it again, and open the address that it prints.${unsent}`;
  } else if (activity) {
    news = `Saved. ${activity}…`;
  }
  if (serverNews.textContent !== (news ?? ""))
    fill(serverNews, news, activity && h("progress", { "aria-label": activity }));
  const bar = serverNews.querySelector("progress");
  if (bar && total > 1) Object.assign(bar, { max: total, value: done });
}

function editLine({ entry, earlier, state }) {
  const [label, change] = state === "undone" ? ["Keep", entry] : ["Undo", removal(entry)];
  return h(
    "li",
    {},
    h(state === "undone" ? "s" : "span", {}, inWords(entry)),
    tag(state === "undone" ? "undone, waiting" : state),
    editButton(label, () => edit(state === "waiting" && earlier ? earlier : change), {
      "aria-label": `${label}: ${inWords(entry)}`,
    }),
  );
}

export const editList = (rows) => h("ul", { class: "corrections" }, rows.map(editLine));

// The edits that concern one page, each of which can be undone there.
export function editsAbout(concerns) {
  const rows = editRows().filter((row) => concerns(row.entry));
  const waits = !isServed && rows.some((row) => row.state !== "in effect");
  const advice = ["What waits takes effect in the next run. Download it under ", link(address("edits"), "Edits"), "."];
  return rows.length > 0 && h("div", { class: "notice" }, editList(rows), waits && note(advice));
}
