import { run } from "../data.js";
import { download, h } from "../dom.js";
import { editList } from "../edits/controls.js";
import { isServed } from "../edits/server.js";
import { editsFile } from "../edits/toml.js";
import { editRows, wantedEdits } from "../edits/wanted.js";
import { nameSearch } from "../search/catalogue.js";
import { button, heading, note, section } from "../widgets.js";
import { warningsNotice } from "./overview.js";

export function matchingEdits(query) {
  const textOf = ({ entry }) => [entry.name, entry.value.acronym, entry.value.name, entry.value].flat();
  const namesOf = (row) =>
    textOf(row)
      .filter((text) => typeof text === "string")
      .join("|");
  return query.trim() ? nameSearch(editRows(), namesOf).find(query) : [];
}

function nextRunAdvice() {
  const code = (text) => h("code", {}, text);
  if (isServed)
    return [
      "They are saved in the run, and a rerun or an update keeps them. For another run, give it ",
      code("--edits RUN/edits/live.toml"),
      ".",
    ];
  const command = run.kind === "apply" ? "Fit the model again with " : "Repeat your command with ";
  const earlier = run.withText
    ? "It also holds any edits that made this run."
    : "This shared copy does not hold the edits that made the run: add these to that file.";
  return [command, code("--edits edits.toml"), `. ${earlier}`];
}

export function editsView() {
  const none = "None yet. Reject, merge, split or rename a term on its page, correct an abbreviation, or name a topic.";
  const about = isServed
    ? "Each is saved at once, and the results follow. Splits and senses fit the topics again, which takes longer."
    : "They wait in this browser until you run termloom again with the file. With termloom serve they apply at once.";
  const save = () => download("edits.toml", "application/toml", editsFile(wantedEdits()));
  return [
    heading("Edits", about),
    warningsNotice(run.editWarnings),
    section("Corrections", editRows().length ? editList(editRows()) : note(none)),
    section(
      "The edits file",
      h("p", {}, nextRunAdvice()),
      button("Download edits.toml", save, { class: "primary" }),
      h("pre", {}, editsFile(wantedEdits())),
    ),
  ];
}
