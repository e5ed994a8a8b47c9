// The first screen: a new run or the one under way, and the earlier ones.

import { folderLine, go } from "./draft.js";
import { outcome, progressPanel } from "./progress.js";
import { ask, refusals } from "./server.js";
import { button, counted, fill, h, heading, note, section } from "./shared.js";

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function earlierRun(run, open) {
  const changed = h("span", { class: "muted small" }, run.changed > 0 && WHEN.format(1000 * run.changed));
  if (run.problem) return h("li", {}, h("span", { dir: "auto" }, run.name), changed, note(run.problem));
  const about = [counted(run.notes, "note"), run.patients && counted(run.patients, "patient"), run.inputs?.join(", ")];
  const opener = button(run.name, () => open(run.name), { class: "quiet", dir: "auto" });
  return h("li", {}, opener, changed, note(about.filter(Boolean).join(" · ")));
}

function ways(tryDemo) {
  const way = (title, about, action) => h("div", { class: "panel" }, h("h2", {}, title), h("p", {}, about), action);
  return h(
    "div",
    { class: "ways slim" },
    way(
      "Your own notes",
      "A spreadsheet with a note in each row, a folder of Word, PDF or text files, or an HL7 or FHIR export.",
      button("Choose files or a folder", () => go("notes"), { class: "primary" }),
    ),
    way(
      "Just looking?",
      "See a whole report, made from sample notes. They are model-written fiction.",
      button("Try the sample notes", tryDemo),
    ),
  );
}

export async function homeView(redraw) {
  const { folder, runs, job } = await ask("/overview");
  const { element: refusal, attempt } = refusals();
  const opening = h("div", { role: "status" });

  const open = (name) =>
    attempt(async () => {
      fill(opening, h("div", {}, h("progress", { "aria-label": "Opening" }), `Opening ${name}`));
      const { address } = await ask("/open", { name }).finally(() => fill(opening));
      location.assign(address + location.search);
    });
  const tryDemo = () => attempt(() => ask("/demo", {}).then(redraw));
  const ended = (last) => (last.status === "finished" ? open(last.name) : redraw());

  const isRunning = job?.status === "running";
  const about = "Find the terms, themes and patients in clinical notes. They never leave this computer.";
  const top = isRunning
    ? [heading(`Making ${job.name}`, "Its report opens when it is ready."), progressPanel(job, ended)]
    : [heading("Start a run", about), job && outcome(job, open), ways(tryDemo)];
  const rows = runs.map((run) => earlierRun(run, open));
  const earlier = section(
    "Earlier runs",
    rows.length ? h("ul", { class: "runs" }, rows) : h("p", { class: "muted" }, "There are none yet."),
    !isRunning && folderLine("Runs are kept in", folder, ""),
  );
  return [top, h("div", { class: "slim" }, refusal, earlier), h("div", { class: "messages" }, opening)];
}
