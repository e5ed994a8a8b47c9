// The run's data. Chunks stand in the page, or come from the data folder through script elements.

import { h } from "./dom.js";

const KEPT_CHUNKS = 400;
const opened = new Map();
const derived = new Map();
const awaited = new Map();
let dataPage = document;
const inPage = (name) => dataPage.getElementById(`data-${name}`)?.textContent;

export const run = JSON.parse(inPage("run"));
export class MissingData extends Error {}

// Work for a view goes on only while its number is the latest.
export const visit = { number: 0 };

window.termloomData = (json) => awaited.get(document.currentScript)?.(JSON.parse(json));
window.termloomPacked = (base64) => awaited.get(document.currentScript)?.(unpacked(base64));

function unpacked(base64) {
  const characters = atob(base64);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
}

function fromFolder(name) {
  // A chunk that edits may change has a version. A server's token is in the page's query.
  const script = h("script", {
    src: `${run.folder}/${name}${run.versions[name] ?? ""}.js${location.search}`,
    charset: "utf-8",
  });
  return new Promise((resolve, reject) => {
    awaited.set(script, resolve);
    script.onload = script.onerror = () => {
      script.remove();
      awaited.delete(script);
      reject(new MissingData());
    };
    document.head.append(script);
  });
}

// A promise that `cache` keeps, unless it fails.
function remembered(cache, name, make) {
  if (!cache.has(name)) {
    const made = make();
    cache.set(name, made);
    made.catch(() => cache.get(name) === made && cache.delete(name));
  }
  return cache.get(name);
}

export function chunk(name) {
  if (opened.size > KEPT_CHUNKS) opened.delete(opened.keys().next().value);
  return remembered(opened, name, async () => (run.folder ? fromFolder(name) : JSON.parse(inPage(name) ?? "null")));
}

// A function that works something out from the data when it is first asked for.
export const lazily = (make) => () => remembered(derived, make, make);

// Takes the data of a newer page, which a server has written.
export function replaceData(page) {
  dataPage = page;
  for (const name of Object.keys(run)) delete run[name];
  Object.assign(run, JSON.parse(inPage("run")));
  opened.clear();
  derived.clear();
}

export function rowsOf(columns) {
  const names = Object.keys(columns);
  return columns[names[0]].map((_, at) => {
    const row = {};
    for (const name of names) row[name] = columns[name][at];
    return row;
  });
}

async function wholeIndex(name, total) {
  const pages = Array.from({ length: Math.ceil(total / run.sizes.index) }, (_, page) => chunk(`${name}-${page}`));
  return (await Promise.all(pages)).flatMap(rowsOf);
}

export const allTerms = lazily(() => wholeIndex("term-index", run.terms));
export const allDocuments = lazily(() => wholeIndex("document-index", run.documents));

export const allSenses = lazily(() => chunk("acronyms"));

export async function termById(id) {
  return (await chunk(`terms-${Math.floor(id / run.sizes.terms)}`)).find((term) => term.term_id === id);
}

export async function groupByNumber(number) {
  return (await chunk(`groups-${Math.floor(number / run.sizes.groups)}`))[number % run.sizes.groups];
}

// The distinct documents that hold any of some terms, concepts or senses, with any of these flags if there are some.
export async function documentsWith(kind, ids, flags = 0) {
  const scale = kind === "sense" ? 1 : run.bits.longest;
  const numbers = new Set();
  for (const id of ids) {
    const part = run.postings[kind].findLastIndex((start) => start <= id);
    const lists = part >= 0 && (await chunk(`${kind}-places-${part}`));
    let number = 0;
    for (const place of lists?.places?.[lists.id.indexOf(id)] ?? []) {
      number += Math.floor(place / scale);
      if (!flags || (place % scale) & flags) numbers.add(number);
    }
  }
  return [...numbers].sort((a, b) => a - b);
}
