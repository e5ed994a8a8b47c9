// The small parts that views share.

import { option, setOption } from "./address.js";
import { h } from "./dom.js";
import { isKnown } from "./format.js";
import { explanation, meaningOf } from "./measures.js";

export const heading = (title, ...below) =>
  h("div", { class: "heading" }, h("h1", { tabindex: -1 }, title), below.length > 0 && h("p", {}, below));

export const section = (title, ...children) => h("section", {}, h("h2", {}, title), children);

export const sideBySide = (...children) => h("div", { class: "columns" }, children);

export const note = (...children) => h("p", { class: "note" }, children);

export const tag = (text, kind = "") => h("span", { class: `tag ${kind}` }, text);

export const button = (label, onclick, attributes) => h("button", { type: "button", onclick, ...attributes }, label);

export const controls = (...children) => h("div", { class: "controls" }, children);

// A row has a title, a value and how to write it. One whose value this run lacks is left out.
export function figures(rows) {
  const known = rows.filter(([, value]) => isKnown(value));
  const one = ([name, value, format]) =>
    h("div", { title: meaningOf(name) }, h("dt", {}, name), h("dd", {}, format(value)));
  return [h("dl", { class: "figures" }, known.map(one)), explanation(known.map(([name]) => name))];
}

export function facts(rows) {
  const one = ([name, value]) => [h("dt", {}, name), h("dd", { dir: "auto" }, value)];
  return h("dl", { class: "facts" }, rows.map(one));
}

export function meter(share, text) {
  const bar = h("span", { class: "track" }, h("span", { style: `width:${100 * Math.min(share, 1)}%` }));
  return h("span", { class: "meter" }, bar, h("span", {}, text));
}

export function filterBox(label, update) {
  const oninput = (event) => {
    setOption("q", event.target.value);
    update();
  };
  return h("input", { type: "search", "aria-label": label, placeholder: label, value: option("q"), oninput });
}

// `values` has each one with its text.
export function menu(label, values, chosen, choose) {
  const options = values.map(([value, text]) => h("option", { value, selected: `${value}` === chosen }, text));
  const onchange = (event) => choose(event.target.value);
  return h("label", {}, label, h("select", { "aria-label": label, onchange }, options));
}

// A menu whose value is the address's option of this `name`.
export function choice(label, name, values, update) {
  return menu(label, values, option(name), (value) => {
    setOption(name, value);
    update();
  });
}

export function textForm(label, value, submit, attributes) {
  const input = h("input", { type: "text", "aria-label": label, value, required: true, ...attributes });
  // `submit` may give a message that says why the text will not do.
  const onsubmit = async (event) => {
    event.preventDefault();
    const text = input.value.trim();
    if (!text) return;
    input.value = input.defaultValue;
    const refusal = await submit(text);
    if (refusal) {
      input.value = text;
      input.setCustomValidity(refusal);
      input.reportValidity();
    }
  };
  input.addEventListener("input", () => input.setCustomValidity(""));
  return h("form", { onsubmit }, input, h("button", {}, label));
}
