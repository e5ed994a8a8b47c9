import { option } from "../address.js";
import { lineChart } from "../charts/lines.js";
import { topicMap } from "../charts/map.js";
import { chunk, lazily, rowsOf, run } from "../data.js";
import { h } from "../dom.js";
import { editsAbout } from "../edits/controls.js";
import { topicName } from "../edits/topic-names.js";
import { refill } from "../focus.js";
import { counted, decimals, isKnown, percent, whole } from "../format.js";
import { topicLink } from "../links.js";
import { listing, numberColumn, topicColumn } from "../lists.js";
import { looseKey } from "../search/catalogue.js";
import { TopicSearch } from "../search/topics.js";
import { choice, controls, filterBox, heading, note, section, sideBySide, tag } from "../widgets.js";

export const flagTags = (topic) => topic.flags?.split("; ").map((flag) => tag(flag, "warning"));

export const bySize = (topics) => [...topics].sort((a, b) => b.share - a.share);

// In an applied run, the share is that of the new text already.
export const newShareOf = (topic) => (run.kind === "update" ? topic.new_share : null);

const wordsOfTopics = lazily(async () => rowsOf(await chunk("topic-words")));

export async function topicSearch() {
  const namesOf = (topic) => [topicName(topic.topic_id), ...topic.leading].join("|");
  return new TopicSearch(bySize(run.topics), namesOf, await wordsOfTopics(), looseKey);
}

function topicList(topics) {
  const summary = (topic) => [
    topicLink(topic.topic_id),
    flagTags(topic),
    topic.foundBy && tag(`also has: ${topic.foundBy}`),
    note(topic.leading.join(" · ")),
  ];
  const columns = [
    { ...numberColumn("Number", "topic_id"), savedOnly: true },
    { ...topicColumn(), cell: summary },
    { title: "Leading phrases", value: (topic) => topic.leading.join("; "), savedOnly: true },
    numberColumn("Share of text", "share", percent),
    isKnown(newShareOf(run.topics[0])) && numberColumn("Share of new text", "new_share", percent),
    numberColumn("NPMI", "npmi", decimals(2), "optional"),
  ];
  return listing("topics", columns, topics, { step: 100, empty: "No topic matches." });
}

// Themes open to show what is in them. With a filter, those that hold a match are open already.
function topicTree(nodes, topics) {
  const shares = new Map(topics.map((topic) => [topic.topic_id, topic.share]));
  const branches = (parent) => {
    const children = nodes.filter((node) => node.parent_id === parent.node_id).map(branch);
    return children.filter((child) => child.count > 0).sort((a, b) => b.share - a.share);
  };
  const list = (children) =>
    h(
      "ul",
      { class: "tree" },
      children.map((child) => h("li", {}, child.element)),
    );
  const branch = (node) => {
    if (node.topic_id) {
      const share = shares.get(node.topic_id) ?? 0;
      return {
        count: Number(shares.has(node.topic_id)),
        share,
        element: [topicLink(node.topic_id), tag(percent(share))],
      };
    }
    const children = branches(node);
    const [count, share] = ["count", "share"].map((field) => children.reduce((sum, child) => sum + child[field], 0));
    const summary = h("summary", {}, node.label, tag(`${counted(count, "topic")}, ${percent(share)}`));
    const open = option("q") !== "" || node.parent_id === nodes[0].node_id;
    return { count, share, element: h("details", { open }, summary, list(children)) };
  };
  return topics.length ? list(branches(nodes[0])) : note("No topic matches.");
}

function fittingCurves() {
  const sizes = run.topic_choice.map(([x, y, marked]) => ({ x, y, marked, label: whole(x) }));
  const sweeps = run.trace.map(([x, y]) => ({ x, y, label: whole(x) }));
  const brief = (value) => `${Number(value.toFixed(3))}`;
  const curve = (name, caption, titles, points) => {
    const columns = [numberColumn(titles[0], "x"), numberColumn(titles[1], "y", brief)];
    return lineChart({ name, caption, columns }, points, brief);
  };
  const choosing = "The held-out score of each number of topics that was tried. The chosen one is marked.";
  const settling = "Log likelihood per token, by sweep. It should level off.";
  return sideBySide(
    sizes.length > 0 &&
      section(
        "Choice of the number of topics",
        curve("choice-of-topics", choosing, ["Topics", "Held-out score"], sizes),
      ),
    sweeps.length > 1 && section("Convergence", curve("convergence", settling, ["Sweep", "Log likelihood"], sweeps)),
  );
}

export async function topicsView() {
  const [search, nodes, list] = [await topicSearch(), run.withTree && (await chunk("topic-tree")), h("div")];
  const update = () => {
    const found = search.find(option("q"));
    refill(list, nodes && option("as") === "tree" ? topicTree(nodes, found) : topicList(found));
  };
  const shapes = [
    ["", "a list"],
    ["tree", "a tree of themes"],
  ];
  update();
  return [
    heading("Topics", `${counted(run.topics.length, "topic")}, largest first. A document is a mix of a few of them.`),
    editsAbout((entry) => entry.kind === "hide_topics" || entry.kind === "merge_topics"),
    topicMap(),
    section(
      "All topics",
      controls(filterBox("Filter topics", update), nodes && choice("Show as", "as", shapes, update)),
      run.treeWithheld && note("This copy has no tree of themes, since their names may use words that it withholds."),
      list,
    ),
    fittingCurves(),
  ];
}
