// Drawing part of the page again must not cost the reader their place, or what they were typing.

import { fill } from "./dom.js";

const FOCUSABLE = "a[href], button, input, select, summary";

const nameOf = (element) =>
  `${element.tagName} ${element.dataset.focus ?? element.getAttribute("aria-label") ?? element.textContent}`;

export function refill(holder, ...children) {
  const before = document.activeElement;
  const place = [...holder.querySelectorAll(FOCUSABLE)].indexOf(before);
  const opened = new Set(Array.from(holder.querySelectorAll("details[open] > summary"), nameOf));
  const typed = [...holder.querySelectorAll("input[type=text]")].filter((input) => input.value !== input.defaultValue);
  fill(holder, children);

  for (const summary of holder.querySelectorAll("summary")) summary.parentElement.open ||= opened.has(nameOf(summary));
  const now = [...holder.querySelectorAll(FOCUSABLE)];
  for (const input of typed) {
    const same = now.find((element) => nameOf(element) === nameOf(input));
    if (same) same.value = input.value;
  }
  if (place < 0) return holder;
  const distance = (element) => Math.abs(now.indexOf(element) - place);
  const [same] = now.filter((element) => nameOf(element) === nameOf(before)).sort((a, b) => distance(a) - distance(b));
  (same ?? now[Math.min(place, now.length - 1)])?.focus({ preventScroll: true });
  if (typeof same?.selectionStart === "number") same.setSelectionRange(before.selectionStart, before.selectionEnd);
  return holder;
}
