// Reviewing one note at a time. The server sends nothing of termloom's answer, so nothing here can show it.

import { address, link, option, setOption } from "../address.js";
import { askAbout, refusalOf } from "../cohorts/asking.js";
import { refusalBox } from "../cohorts/parts.js";
import { fill, h } from "../dom.js";
import { refill } from "../focus.js";
import { counted, whole } from "../format.js";
import { button, controls, note } from "../widgets.js";

// Each has its key, its verdict and its words.
const REVIEW_ANSWERS = [
  ["y", "present", "Yes"],
  ["n", "absent", "No"],
  ["p", "uncertain", "Possibly: the note is in doubt"],
  ["u", "unsure", "I cannot tell"],
];

let reviewKeys = null; // the screen that is open, and what its keys do
document.addEventListener("keydown", (event) => {
  if (!reviewKeys?.screen.isConnected || event.ctrlKey || event.metaKey || event.altKey) return;
  const action = !event.target.matches("input, select") && reviewKeys.actions[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) action(); // a key that is held would answer for notes that nobody read
});

const keyedButton = (key, text, act, attributes) =>
  button([h("kbd", { "aria-hidden": "true" }, key), text], (event) => event.detail < 2 && act(), attributes);

function notePane() {
  const pane = h("div", { class: "text read", dir: "auto", tabindex: 0, role: "region", "aria-label": "The note" });
  let at = -1;
  const nextMark = () => {
    const marks = pane.querySelectorAll("mark");
    marks[at]?.classList.remove("same");
    at = (at + 1) % (marks.length || 1);
    marks[at]?.classList.add("same");
    pane.scrollTop = marks[at] ? marks[at].offsetTop - pane.clientHeight / 3 : 0;
  };
  const show = (pieces) => {
    fill(
      pane,
      pieces.map((piece, number) => (number % 2 ? h("mark", {}, piece) : piece)),
    );
    at = -1;
    // The first note is drawn before the screen is in the page, where it could not be scrolled.
    if (pane.isConnected) nextMark();
    else requestAnimationFrame(nextMark);
  };
  return Object.assign(pane, { show, nextMark });
}

export async function reviewNotesView(name) {
  const [about, rounds] = [{ name, condition: option("condition") }, Number(option("rounds")) || 1];
  const { reviewer, question, notes, hasMore } = await askAbout("review/queue", {
    ...about,
    rounds,
    reviewer: option("by"),
  });
  const [pane, problem, place, answers] = [notePane(), refusalBox(), h("p", { role: "status" }), h("div")];
  const comment = h("input", { type: "text", "aria-label": "Comment", placeholder: "Comment (C)", maxlength: 2000 });
  const [screen, ending] = [h("div", { class: "reviewing" }), h("div", { class: "ending" })];
  const unread = (from) => {
    const later = notes.findIndex((one, number) => number >= from && !one.verdict);
    return later >= 0 ? later : notes.findIndex((one) => !one.verdict);
  };
  let [at, digest] = [-1, null]; // at -1 the review has ended
  let commentKept = null;

  // A key that is pressed while a note is on its way is not an answer to it, and is dropped.
  const unlessBusy = (work) => async () => {
    if (screen.getAttribute("aria-busy") === "true") return;
    screen.setAttribute("aria-busy", true);
    await commentKept;
    problem.show(await refusalOf(work));
    screen.setAttribute("aria-busy", false);
  };
  const open = async (number) => {
    const one = notes[number];
    const shown = one && (await askAbout("review/note", { ...about, document_id: one.document_id }));
    [at, digest, comment.value] = [one ? number : -1, shown?.digest, one?.comment ?? ""];
    if (screen.isConnected) setOption("note", one?.document_id);
    screen.classList.toggle("ended", !one);
    const done = notes.filter((other) => other.verdict).length;
    const marks = shown && (shown.pieces.length - 1) / 2;
    fill(
      place,
      one && h("b", {}, `Note ${whole(at + 1)} of ${whole(notes.length)}`),
      shown?.date && h("span", {}, `Dated ${shown.date}`),
      one &&
        h(
          "span",
          {},
          marks ? `${counted(marks, "mark")}: read around ${marks > 1 ? "them" : "it"}` : "No mark: read it through",
        ),
      h("span", {}, `${whole(done)} answered by ${reviewer}`),
      h("progress", { max: notes.length, value: done, "aria-label": "Notes answered" }),
    );
    const answer = ([key, verdict, text]) =>
      keyedButton(key.toUpperCase(), text, actions[key], { "aria-pressed": `${one?.verdict === verdict}` });
    const withdraw = one?.verdict && button("Withdraw my answer", answering(""), { class: "quiet" });
    refill(answers, REVIEW_ANSWERS.map(answer), withdraw);
    drawEnding(done);
    pane.show(shown?.pieces ?? []);
    (one ? pane : ending.querySelector("a")).focus({ preventScroll: true });
  };
  const keep = async (verdict) => {
    const given = { document_id: notes[at].document_id, verdict, comment: comment.value };
    await askAbout("review/verdict", { ...about, reviewer, digest, ...given });
    notes[at] = given;
  };
  const keepComment = async () => {
    if (at >= 0 && comment.value !== (notes[at].comment ?? "")) await keep(notes[at].verdict ?? "");
  };
  const answering = (verdict) =>
    unlessBusy(async () => {
      if (at < 0) return;
      await keep(verdict);
      await open(verdict ? unread(at + 1) : at);
    });
  const moving = (step) =>
    unlessBusy(async () => {
      await keepComment();
      if (at >= 0) await open(Math.max(at + step, 0));
      else if (step < 0) await open(notes.length - 1);
    });
  const actions = {
    ...Object.fromEntries(REVIEW_ANSWERS.map(([key, verdict]) => [key, answering(verdict)])),
    arrowleft: moving(-1),
    arrowright: moving(1),
    m: pane.nextMark,
    c: () => comment.focus(),
  };
  function drawEnding(done) {
    const more = address("review-notes", name, { condition: about.condition, by: reviewer, rounds: rounds + 1 });
    const goOn = unlessBusy(() => open(unread(0)));
    fill(
      ending,
      h(
        "h2",
        {},
        done < notes.length ? `${counted(notes.length - done, "note")} left to answer` : "You have read them all",
      ),
      controls(
        link(address("review", name), "See the accuracy"),
        done < notes.length ? button("Go on", goOn) : hasMore && link(more, "Draw more notes, to narrow the intervals"),
        button("Look back", actions.arrowleft),
      ),
    );
  }
  comment.addEventListener("keydown", (event) => ["Enter", "Escape"].includes(event.key) && pane.focus());
  comment.addEventListener("change", () => {
    if (screen.getAttribute("aria-busy") !== "true") commentKept = refusalOf(keepComment).then(problem.show);
  });

  const asked = notes.findIndex((one) => one.document_id === option("note"));
  await open(asked >= 0 ? asked : unread(0));
  reviewKeys = { screen, actions };
  pane.toggleAttribute("data-first", at >= 0);
  return fill(
    screen,
    h("p", { class: "way-back on-screen" }, link(address("review", name), `‹ ${name}: stop and see the accuracy`)),
    h("h1", { tabindex: -1 }, `${question.lead} `, h("em", { dir: "auto" }, question.subject), "?"),
    place,
    h("div", { class: "trouble" }, problem),
    pane,
    h(
      "div",
      { class: "answers on-screen" },
      answers,
      comment,
      h(
        "div",
        { class: "moves" },
        keyedButton("←", "Back", actions.arrowleft, { class: "quiet" }),
        keyedButton("→", "Skip", actions.arrowright, { class: "quiet" }),
        keyedButton("M", "Next mark", actions.m, { class: "quiet" }),
      ),
      question.rules.map((rule) => note(rule)),
      note("A mark is only a place to look. Each answer is saved at once."),
    ),
    ending,
  );
}
