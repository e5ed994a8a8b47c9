// All that this page takes from the report.

export { fill, h, pause } from "../../../_report/assets/dom.js";
export { refill } from "../../../_report/assets/focus.js";
export { counted, shortened, whole } from "../../../_report/assets/format.js";
export { applyTheme, themeSwitch } from "../../../_report/assets/header.js";
export { store, storedUnder } from "../../../_report/assets/storage.js";
export { button, controls, heading, note, section, tag } from "../../../_report/assets/widgets.js";
