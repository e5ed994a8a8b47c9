// The facts of the run: what was read, how, and with which settings.

import { run } from "../data.js";
import { h } from "../dom.js";
import { button, facts, section } from "../widgets.js";

export function methodsSection() {
  const references = run.references.map((work) => h("li", {}, work));
  const text = h("div", { class: "prose" }, h("p", {}, run.methods), h("ol", {}, references));
  const copy = (event) => {
    const numbered = run.references.map((work, at) => `[${at + 1}] ${work}`);
    navigator.clipboard.writeText([run.methods, "", ...numbered].join("\n")).then(
      () => event.target.replaceChildren("Copied"),
      () => getSelection().selectAllChildren(text),
    );
  };
  return section("Methods", text, button("Copy for a paper", copy));
}

export function settingsSection() {
  const written = (value) => (value?.constructor === Object ? JSON.stringify(value) : `${value ?? ""}`);
  const given = Object.entries(run.settings).filter(([, value]) => written(value) !== "");
  const rows = given.map(([name, value]) => [name.replaceAll("_", "-"), written(value)]);
  return section("Settings", facts(rows));
}

export const runFacts = () => section("About this run", facts(run.summary));
