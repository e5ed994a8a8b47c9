// Any two groups side by side. _query/comparison.py makes the same test of the same counts for Python.

import { option, setOption } from "../address.js";
import { barChart, SHARE_COLUMNS } from "../charts/bars.js";
import { commonerIn, pairedShares, zScore } from "../comparison.js";
import { allTerms, chunk, groupByNumber, run } from "../data.js";
import { h } from "../dom.js";
import { refill } from "../focus.js";
import { counted, decimals, percent, shortened, whole } from "../format.js";
import { capped, listing, numberColumn, TERM_COLUMN, textColumn } from "../lists.js";
import { membersOf } from "../notes.js";
import { choice, controls, heading, note, section, sideBySide } from "../widgets.js";
import { groupOption, topicBar } from "./group.js";
import { MEAN_SHARES } from "./topic-groups.js";

const FEWEST_WITH_TERM = 2;

// Each term with its `counts`: the documents of each group that have it as present, outside any longer term.
async function partingTerms(groups) {
  const countsOf = async ({ group }) => {
    const chunked = await chunk(`group-counts-${Math.floor(group / run.sizes.groups)}`);
    const { id, documents } = chunked[group % run.sizes.groups];
    return new Map(id?.map((term, at) => [term, documents[at]]));
  };
  const [sides, sizes] = [await Promise.all(groups.map(countsOf)), groups.map((group) => group.documents)];
  const rows = (await allTerms()).map(({ term_id, term }) => {
    const counts = sides.map((side) => side.get(term_id) ?? 0);
    return { term_id, term, counts, z: zScore(counts, sizes) };
  });
  return rows.filter((row) => Math.max(...row.counts) >= FEWEST_WITH_TERM);
}

function partingSection(groups, side, rows) {
  const sign = side ? -1 : 1;
  const share = (at) => {
    const value = (row) => row.counts[at] / groups[at].documents;
    const cell = (row) => [percent(value(row)), h("span", { class: "muted small" }, ` (${whole(row.counts[at])})`)];
    const title = shortened(groups[at].value, 14) + (at ? " " : ""); // two may be cut to the same
    const documents = numberColumn(`Documents in ${groups[at].value}`, (row) => row.counts[at]);
    return [
      { ...numberColumn(title, value, percent), cell },
      { ...documents, savedOnly: true },
    ];
  };
  const columns = [TERM_COLUMN, ...share(0), ...share(1), numberColumn("z", (row) => sign * row.z, decimals(1))];
  const found = commonerIn(side, rows);
  const list = listing(side ? "second-terms" : "first-terms", columns, found, { step: 15, empty: "None stands out." });
  return section(`Commoner in ${groups[side].value}`, list);
}

async function termSections(groups) {
  if (!run.withText)
    return section("Terms", note("Comparing terms needs the documents, which this copy does not hold."));
  const members = await Promise.all(groups.map((group) => membersOf([group])));
  const shared = [...members[0].keys()].filter((number) => members[1].has(number)).length;
  const rows = await partingTerms(groups);
  return [
    sideBySide(partingSection(groups, 0, rows), partingSection(groups, 1, rows)),
    note(
      "The share and number of each group's documents that have the term as present, outside any longer term. ",
      shared > 0 && `In both groups, and counted in each: ${counted(shared, "document")}.`,
    ),
  ];
}

async function pairedTopics(groups) {
  const [first, second] = await Promise.all(groups.map(async (group) => (await groupByNumber(group.group)).topics));
  if (!first || !second) return null;
  const pairs = pairedShares(first, second);
  const bars = (pair) => {
    const [one, other] = pair.map((row, side) => ({
      ...topicBar(row),
      topic: topicBar(row).label,
      side: groups[side].value,
    }));
    return [one, { ...other, label: null, href: null, kind: "second" }];
  };
  const about = {
    name: "compared-topics",
    caption: `${MEAN_SHARES} The key gives the documents that the means rest on. The largest differences come first.`,
    // A mean leaves out the documents with no words that the topics know, so it may rest on fewer than the group has.
    key: groups.map((group, side) => [
      side ? "second" : "bar",
      `${group.value} (${counted(pairs[0][side].documents, "document")})`,
    ]),
    columns: [textColumn("Topic", "topic"), textColumn("Group", "side"), ...SHARE_COLUMNS],
    rows: pairs.flatMap(bars),
    width: 1180,
  };
  return section(
    "Topics",
    capped("topics", pairs, 10, (some) => barChart(about, some.flatMap(bars))),
  );
}

export async function compareView() {
  if (run.groups.length < 2) return null;
  const named = (name) => run.groups.find((group) => groupOption(group) === option(name));
  const largest = [...run.groups].sort((a, b) => a.by.localeCompare(b.by) || b.documents - a.documents);
  if (!named("first")) setOption("first", groupOption(largest[0]));
  const others = largest.filter((group) => group !== named("first"));
  if (!named("second"))
    setOption("second", groupOption(others.find((group) => group.by === named("first").by) ?? others[0]));

  const holder = h("div");
  const update = async () => {
    const groups = [named("first"), named("second")];
    const content =
      groups[0] === groups[1]
        ? note("Choose two different groups.")
        : [await pairedTopics(groups), await termSections(groups)];
    if (groups[0] === named("first") && groups[1] === named("second")) refill(holder, content);
  };
  await update();
  const values = run.groups.map((group) => [
    groupOption(group),
    shortened(group.by === "period" ? `Period ${group.value}` : group.value, 40),
  ]);
  return [
    heading("Two groups side by side"),
    controls(choice("First", "first", values, update), choice("Second", "second", values, update)),
    holder,
  ];
}
