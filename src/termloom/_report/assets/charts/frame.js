// What every chart has: a caption, its numbers, and a file to take away.

import { download, drawn, h } from "../dom.js";
import { downloadButton, downloadCsv, table } from "../lists.js";
import { explanation } from "../measures.js";
import { button } from "../widgets.js";

const KEPT_STYLES = ["fill", "fill-opacity", "stroke", "stroke-width", "font-family", "font-size", "font-weight"];
const ruler = document.createElement("canvas").getContext("2d");

export const chartWidth = (most = 560) => Math.min(most, document.documentElement.clientWidth - 32);

export function textWidth(text, size = 13) {
  ruler.font = `${size}px ${getComputedStyle(document.body).fontFamily}`;
  return ruler.measureText(text).width;
}

// A label loses its end, never its start.
export function fitted(text, width, size) {
  if (textWidth(text, size) <= width) return text;
  const characters = Array.from(text).slice(0, Math.ceil(width / 3));
  while (characters.length > 1 && textWidth(`${characters.join("")}…`, size) > width) characters.pop();
  return `${characters.join("")}…`;
}

// The page's style sheet does not travel with the file, so each shape takes its own styles, in the light theme.
function standalone(svg) {
  const root = document.documentElement;
  const theme = root.dataset.theme;
  root.dataset.theme = "light";
  const copy = svg.cloneNode(true);
  const copies = copy.querySelectorAll("*");
  svg.querySelectorAll("*").forEach((shape, at) => {
    const style = getComputedStyle(shape);
    for (const name of KEPT_STYLES) copies[at].setAttribute(name, style.getPropertyValue(name));
    copies[at].removeAttribute("href");
  });
  if (theme) root.dataset.theme = theme;
  else delete root.dataset.theme;
  copy.prepend(drawn("rect", { width: "100%", height: "100%", fill: "white" }));
  return new XMLSerializer().serializeToString(copy);
}

function numbersBehind(name, columns, rows) {
  const content = h("div");
  const ontoggle = () => {
    const save = downloadButton(name, () => downloadCsv(name, columns, rows));
    const help = explanation(columns.map((column) => column.title));
    if (!content.hasChildNodes()) content.append(table(columns, rows), h("div", { class: "more" }, save, help));
  };
  return h("details", { class: "help", ontoggle }, h("summary", { "data-focus": name }, "Numbers"), content);
}

// `about` has the chart's file `name` and `caption`, and the `columns` of its `rows`. It may have a link to `more`.
export function chart({ name, caption, columns, rows, more }, [width, height], shapes) {
  const svg = drawn("svg", { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": caption }, shapes);
  const save = button("Download SVG", () => download(`${name}.svg`, "image/svg+xml", standalone(svg)), {
    class: "quiet",
  });
  const figure = h(
    "figure",
    {},
    h("div", { class: "drawing" }, svg),
    h("figcaption", {}, h("span", {}, caption, more && h("span", { class: "on-screen" }, " ", more)), save),
  );
  return h("div", {}, figure, columns && numbersBehind(name, columns, rows));
}
