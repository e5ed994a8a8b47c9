import { address, link } from "../address.js";
import { barChart, SHARE_COLUMNS, shareBar } from "../charts/bars.js";
import { groupByNumber, run } from "../data.js";
import { h } from "../dom.js";
import { topicName } from "../edits/topic-names.js";
import { counted, decimals } from "../format.js";
import { groupNamed, topicAddress } from "../links.js";
import { capped, listing, meterColumn, numberColumn, TERM_COLUMN, textColumn } from "../lists.js";
import { heading, note, section, sideBySide } from "../widgets.js";
import { MEAN_SHARES } from "./topic-groups.js";

export const topicBar = (row) => ({
  ...shareBar(row),
  label: `${row.topic_id}. ${topicName(row.topic_id)}`,
  href: topicAddress(row.topic_id),
});

export const groupOption = (group) => `${group.by}:${group.value}`;

function groupTopicsSection(number, shares) {
  const rows = shares.map(topicBar).sort((a, b) => b.share - a.share);
  const columns = [textColumn("Topic", "label"), ...SHARE_COLUMNS];
  const caption = `${MEAN_SHARES} The means rest on ${counted(rows[0].documents, "document")}.`;
  const about = { name: `group-${number}-topics`, caption, columns, rows };
  return section(
    "Topics",
    capped("topics", rows, 15, (some) => barChart(about, some)),
  );
}

function distinctiveSection(group, terms) {
  const columns = [
    TERM_COLUMN,
    numberColumn("Present in", "document_frequency", undefined, "optional"),
    meterColumn("Of its documents", (row) => row.document_frequency / group.documents),
    numberColumn("z", "z_score", decimals(1)),
  ];
  const withheld = "This copy withholds the terms that too few of the group's documents have.";
  const empty = run.withText ? "None stands out." : "None can be shown.";
  return section(
    "Distinctive terms",
    note("Terms that are present in more of its documents than of the others. ", !run.withText && withheld),
    listing("distinctive-terms", columns, terms, { step: 15, empty }),
  );
}

export async function groupView(by, value) {
  const group = groupNamed(by, value);
  if (!group) return null;
  const { topics, terms } = await groupByNumber(group.group);
  const steps = [
    run.withText && link(address("documents", null, { [by]: value }), "List them"),
    run.groups.length > 1 && link(address("compare", null, { first: groupOption(group) }), "Compare with another"),
  ];
  const patients = group.patients && ` of ${counted(group.patients, "patient")}`;
  return [
    heading(
      value,
      `${counted(group.documents, "distinct document")}${patients || ""}.`,
      h("span", { class: "steps" }, steps),
    ),
    sideBySide(topics && groupTopicsSection(group.group, topics), distinctiveSection(group, terms)),
  ];
}
