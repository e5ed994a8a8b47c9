// Walking through this computer's folders, to choose the notes or the place for runs.

import { go, keepRunsIn, lastPart, setUp } from "./draft.js";
import { ask, refusals } from "./server.js";
import { button, controls, counted, fill, h, heading, note, whole } from "./shared.js";

let lastFolder = "";

function size(bytes) {
  return bytes < 1e6 ? `${whole(Math.ceil(bytes / 1e3))} kB` : `${whole(bytes / 1e6)} MB`;
}

const folderIcon = () => h("span", { class: "icon", "aria-hidden": "true" });

// `choose` gets the ticked files, or else the open folder. Without `withFiles`, only folders are listed.
async function picker({ withFiles, folderLabel, choose, back }) {
  const { element: refusal, attempt } = refusals();
  const ticked = new Set();
  const [places, trail] = [h("div", { class: "places" }), h("div", { class: "trail", tabindex: -1 })];
  const [list, more] = [h("ul", { class: "entries" }), h("div")];
  const typed = h("input", { type: "text", id: "path", spellcheck: "false", autocomplete: "off", required: true });
  const submit = button("", () => attempt(() => choose(ticked.size ? [...ticked] : [lastFolder])));
  let request = 0;

  function showChoice() {
    const files = ticked.size === 1 ? `Use ${lastPart([...ticked][0])}` : `Use ${counted(ticked.size, "file")}`;
    submit.textContent = ticked.size ? files : folderLabel;
    submit.classList.toggle("primary", ticked.size > 0 || !withFiles);
  }

  const opener = ({ name, path }, attributes, ...before) => button([before, name], () => visit(path), attributes);

  function entry(one) {
    if (one.size === undefined) return h("li", {}, opener(one, { dir: "auto" }, folderIcon()));
    const onchange = (event) => {
      ticked[event.target.checked ? "add" : "delete"](one.path);
      showChoice();
    };
    // Enter saves a keyboard the way past every other file.
    const onkeydown = (event) => event.key === "Enter" && attempt(() => choose([...ticked.add(one.path)]));
    const box = h("input", { type: "checkbox", "aria-label": one.name, onchange, onkeydown });
    return withFiles && h("li", {}, h("label", {}, box, h("span", {}, one.name), h("small", {}, size(one.size))));
  }

  async function open(path) {
    const mine = ++request;
    const found = await ask("/list", { path });
    if (mine !== request) return;
    lastFolder = found.path;
    if (found.chosen && withFiles) return choose([found.chosen]);
    ticked.clear();
    fill(
      places,
      found.places.map((place) => opener(place)),
    );
    const above = found.above.slice(0, -1).map((folder) => [opener(folder, { class: "quiet" }), "›"]);
    fill(trail, above, h("strong", {}, found.above.at(-1).name));
    const entries = found.entries.map(entry).filter(Boolean);
    const nothing = withFiles ? "This folder is empty." : "There is no folder in this one.";
    fill(list, entries.length ? entries : h("li", { class: "muted nothing" }, nothing)).scrollTop = 0;
    const unlisted = `${whole(found.unlisted)} more are not listed. Paste a path, or use the whole folder.`;
    fill(more, found.unlisted > 0 && note(unlisted));
    showChoice();
  }

  const visit = (path) =>
    attempt(async () => {
      await open(path);
      trail.focus();
    });
  const onsubmit = (event) => {
    event.preventDefault();
    visit(typed.value);
  };

  await open(lastFolder).catch(() => open(""));
  return h(
    "div",
    { class: "slim" },
    places,
    h(
      "form",
      { class: "path", onsubmit },
      h("label", { for: "path" }, "Or paste a path"),
      typed,
      h("button", {}, "Go"),
    ),
    refusal,
    h("div", { class: "folder-view" }, trail, list),
    more,
    controls(submit, h("a", { href: `#/${back}` }, "Back")),
  );
}

export async function notesView() {
  const choose = (paths) => setUp(paths);
  return [
    heading("Choose the notes", "Tick one or more files, or open a folder and use all of it."),
    await picker({ withFiles: true, folderLabel: "Use this whole folder", choose, back: "" }),
  ];
}

export async function folderView(back = "") {
  const choose = async ([path]) => {
    await keepRunsIn(path);
    go(back);
  };
  return [
    heading("Choose where runs are kept", "A run holds its notes, so choose a folder where they may be stored."),
    await picker({ withFiles: false, folderLabel: "Keep runs in this folder", choose, back }),
  ];
}
