// The way from a term's or a concept's page into the cohort builder.

import { address, link } from "../address.js";
import { h } from "../dom.js";
import { section } from "../widgets.js";

export const cohortAddressWith = (name) => address("cohorts", null, { with: name });

export const cohortOffer = (name) =>
  section("Use it in a cohort", h("p", {}, link(cohortAddressWith(name), `Find who has ${name}`)));
