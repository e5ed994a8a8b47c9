// Showing the first notes, confirming their columns, and starting the run.

import { draft, folderLine, go, lastPart } from "./draft.js";
import { LABELS, problem, settingsIn } from "./problem.js";
import { firstRows } from "./rows.js";
import { ask, refusals } from "./server.js";
import { button, controls, counted, fill, h, heading, note, refill, section, shortened, whole } from "./shared.js";

const DATE_ORDERS = [
  ["", "Find it from the dates"],
  ["day-first", "Day first: 31/03/2024"],
  ["month-first", "Month first: 03/31/2024"],
  ["year-first", "Year first: 24/03/31"],
];
const DATE_LIKE = /^\d{1,4}([-/. ])(\d\d?|[a-z]{3,9})\1\d{1,4}([ T]\d\d?:\S+( [ap]m)?)?$/i;
const RARE = ["date_order", "id_column", "encoding"];

const field = (label, control, ...below) =>
  h("div", { class: "field" }, h("label", {}, h("span", {}, label), control), below);

function menu(label, values, chosen, choose) {
  const options = values.map(([value, text]) => h("option", { value, selected: value === (chosen ?? "") }, text));
  return h("select", { "aria-label": label, onchange: (event) => choose(event.target.value) }, options);
}

// `found` has the columns that a run takes by itself. No setting turns those off, so their menus have no "None".
function fields(preview, used, found, set) {
  const named = (columns) => columns.map((column) => [column, shortened(column, 60)]);
  const columnField = (setting, none, about) => {
    const others = named(preview.columns.filter((column) => !used.text_column.includes(column)));
    const values = found[setting] ? others : [["", none], ...others];
    const control = menu(LABELS[setting], values, used[setting], (value) => set(setting, value));
    return field(LABELS[setting], control, note(about));
  };
  const textMenu = (at) => {
    const label = at ? `More text ${at}` : LABELS.text_column;
    const none = at ? "No more text" : "Choose a column";
    const values = [...(at || !used.text_column.length ? [["", none]] : []), ...named(preview.columns)];
    const choose = (value) => set("text_column", [...new Set(Object.assign([...used.text_column], { [at]: value }))]);
    return menu(label, values, used.text_column[at], choose);
  };
  const moreText = used.text_column.map((_, at) => textMenu(at + 1));
  const onchange = (event) => set("encoding", event.target.value.trim());
  const encoding = h("input", { type: "text", "aria-label": LABELS.encoding, value: used.encoding, onchange });
  const order = menu(LABELS.date_order, DATE_ORDERS, used.date_order, (value) => set("date_order", value));
  const usual = preview.columns.length > 0 && [
    preview.is_table && field(LABELS.text_column, textMenu(0), note("The words of each note.")),
    columnField("patient_column", "None", "Whose note it is, to count patients."),
    columnField("date_column", "None", "When it was written, for periods and date limits."),
    columnField("group_by", "None", "What to compare by, such as ward."),
  ];
  const rare = [
    preview.is_table && moreText.length > 0 && field("More text", moreText, note("If a note spans several columns.")),
    used.date_column && field(LABELS.date_order, order, note("How to read 01/02/2024.")),
    preview.is_table && columnField("id_column", "Number the rows", "A different value for each note."),
    field(LABELS.encoding, encoding, note("Only if letters look wrong, such as cp1251.")),
  ];
  const isNeeded = (setting) => used[setting] !== found[setting] || settingsIn(preview.problem).includes(setting);
  const open = used.text_column.length > 1 || RARE.some(isNeeded);
  return [
    usual && h("div", { class: "fields" }, usual),
    h("details", { open }, h("summary", {}, "More options"), h("div", { class: "fields" }, rare)),
  ];
}

// A date is never taken unasked, since it may be one of birth. But a run without one cannot be given it later.
function dateOffer(preview, used, set) {
  const isDated = (column) => {
    const cells = preview.rows.map((row) => row.cells[column]).filter(Boolean);
    return cells.length > 0 && cells.every((cell) => DATE_LIKE.test(cell));
  };
  const columns = used.date_column ? [] : preview.columns.filter(isDated);
  const offer = (column) => button(`Use ${shortened(column, 60)}`, () => set("date_column", column));
  const why = "No date is chosen, so a cohort cannot be limited by dates. Is this when each note was written?";
  return columns.length > 0 && h("div", { class: "notice small" }, h("p", {}, why), controls(columns.map(offer)));
}

function amount({ rows, count, is_whole, problem }) {
  if (problem) return "The first rows";
  if (!is_whole) return `The first ${rows.length} of over ${whole(count)} notes`;
  return count > rows.length ? `The first ${rows.length} of ${whole(count)} notes` : counted(count, "note");
}

export async function columnsView() {
  if (!draft.paths.length) return null;
  const { element: refusal, attempt } = refusals();
  const [choices, alert, rows] = [h("div"), h("div", { role: "alert" }), h("div")];
  const oninput = () => {
    draft.name = name.value;
  };
  const name = h("input", { type: "text", required: true, maxlength: 60, value: draft.name, oninput });
  const start = h("button", { class: "primary" }, "Start the run");
  const found = {};
  let request = 0;

  async function refresh() {
    const mine = ++request;
    rows.setAttribute("aria-busy", true);
    const preview = await ask("/preview", { paths: draft.paths, settings: draft.settings }).finally(() => {
      if (mine === request) rows.setAttribute("aria-busy", false);
    });
    if (mine !== request) return;
    for (const [setting, value] of Object.entries(preview.used)) {
      if (!draft.settings[setting] && value?.length) found[setting] = value;
    }
    const used = { text_column: [], ...found, ...draft.settings };
    if (draft.name === null) name.value = preview.name;
    refill(choices, fields(preview, used, found, set), dateOffer(preview, used, set));
    const hasField = (setting) => choices.querySelector(`[aria-label="${LABELS[setting]}"]`);
    fill(alert, preview.problem && problem(preview.problem, hasField));
    const warnings = preview.warnings.map((text) => h("div", { class: "notice small" }, text));
    fill(rows, warnings, preview.rows.length > 0 && section(amount(preview), firstRows(preview, used)));
    start.disabled = Boolean(preview.problem);
  }

  function set(setting, value) {
    const chosen = Array.isArray(value) ? value.filter(Boolean) : value;
    if (chosen.length) draft.settings[setting] = chosen;
    else delete draft.settings[setting];
    attempt(refresh);
  }

  const onsubmit = (event) => {
    event.preventDefault();
    attempt(async () => {
      await ask("/start", { paths: draft.paths, settings: draft.settings, name: name.value });
      draft.paths = [];
      go("");
    });
  };

  const [{ folder }] = await Promise.all([ask("/overview"), refresh()]);
  const source = draft.paths.length > 1 ? counted(draft.paths.length, "file") : lastPart(draft.paths[0]);
  const other = button("Choose other notes", () => go("notes"));
  return [
    heading("Check the notes", "From ", h("strong", {}, source), ". See that they look right, and then start."),
    alert,
    choices,
    rows,
    h(
      "form",
      { class: "launch", onsubmit },
      field("Name of the run", name, folderLine("It will be saved, for you alone, in", folder, "columns")),
      refusal,
      controls(start, other),
    ),
  ];
}
