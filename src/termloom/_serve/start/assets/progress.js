// Following the run that is being made, and saying how the last one ended.

import { setUp } from "./draft.js";
import { problem } from "./problem.js";
import { ask, refusals } from "./server.js";
import { button, controls, h, note, pause } from "./shared.js";

const WAIT = 400; // milliseconds

const clock = (seconds) => `${Math.floor(seconds / 60)}:${`${seconds % 60}`.padStart(2, "0")}`;

// `ended` gets the job's last state, unless the user has gone elsewhere by then.
export function progressPanel(first, ended) {
  const { element: refusal, attempt } = refusals();
  const [activity, elapsed] = [h("span", { role: "status" }), h("span", { class: "muted numeric" })];
  const bar = h("progress", { "aria-label": "Progress of this step" });
  const cancel = button("Cancel the run", () => attempt(() => ask("/cancel", {})));
  const panel = h(
    "div",
    { class: "panel slim" },
    h("div", { class: "activity" }, activity, elapsed),
    bar,
    note("You can close this tab. The run goes on, and is here when you come back."),
    refusal,
    controls(cancel),
  );

  function show(job) {
    if (activity.textContent !== job.activity) activity.textContent = job.activity;
    elapsed.textContent = clock(job.seconds);
    if (job.total > 1) bar.value = job.done / job.total;
    else bar.removeAttribute("value");
  }

  async function follow() {
    for (;;) {
      await pause(WAIT);
      const job = await ask("/job");
      if (!panel.isConnected) return;
      if (job?.status !== "running") return ended(job ?? { ...first, status: "finished" }); // another tab opened it
      show(job);
    }
  }

  show(first);
  attempt(follow);
  return panel;
}

export function outcome(job, open) {
  const name = h("strong", {}, job.name);
  const again = button("Back to its columns", () => setUp(job.paths, job.settings, job.name));
  const said = {
    finished: () => [h("p", {}, name, " is ready."), button("Open its report", () => open(job.name))],
    cancelled: () => [h("p", {}, name, " was cancelled. Nothing of it was kept."), again],
    failed: () => [h("p", {}, name, " could not be made. Nothing of it was kept."), problem(job.message), again],
  };
  return h("div", { class: "panel slim outcome", role: "status" }, said[job.status]());
}
