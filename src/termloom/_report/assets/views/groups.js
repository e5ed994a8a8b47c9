import { address, link, option } from "../address.js";
import { run } from "../data.js";
import { h } from "../dom.js";
import { refill } from "../focus.js";
import { whole } from "../format.js";
import { groupAddress } from "../links.js";
import { listing, meterColumn, numberColumn, textColumn } from "../lists.js";
import { nameSearch } from "../search/catalogue.js";
import { controls, filterBox, heading, note, section, sideBySide } from "../widgets.js";
import { GROUPINGS } from "./narrowing.js";

function groupList(by, title, found) {
  const rows = found.filter((row) => row.by === by);
  if (!rows.length) return null;
  if (by === "group" && !option("q")) rows.sort((a, b) => b.documents - a.documents);
  const columns = [
    { ...textColumn(title, "value"), cell: (row) => link(groupAddress(row), row.value) },
    meterColumn("Documents", "documents", Math.max(...rows.map((row) => row.documents)), whole),
    rows.some((row) => row.patients) && numberColumn("Patients", "patients"),
  ];
  return section(`${title}s`, listing(`${by}s`, columns, rows));
}

export function groupsView() {
  const [search, lists] = [nameSearch(run.groups, (group) => group.value), h("div")];
  const update = () => {
    const found = search.find(option("q"));
    const sections = Array.from(GROUPINGS, ([by, title]) => groupList(by, title, found));
    refill(lists, found.length ? sideBySide(sections) : note("No group matches."));
  };
  update();
  return [
    heading(
      "Groups",
      "Open one for its topics and the terms that set it apart. A repeated note counts in each of its groups. ",
      run.groups.length > 1 && link(address("compare"), "Compare two"),
    ),
    controls(filterBox("Filter groups", update)),
    lists,
  ];
}
