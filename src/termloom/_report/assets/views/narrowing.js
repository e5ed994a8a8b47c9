// The menus that narrow notes to a group and a period.

import { option } from "../address.js";
import { run } from "../data.js";
import { shortened } from "../format.js";
import { groupNamed } from "../links.js";
import { choice } from "../widgets.js";

export const GROUPINGS = new Map([
  ["group", "Group"],
  ["period", "Period"],
]);

export const chosenGroups = () => Array.from(GROUPINGS.keys(), (by) => groupNamed(by, option(by))).filter(Boolean);

export function groupChoices(update) {
  return Array.from(GROUPINGS, ([by, title]) => {
    const values = run.groups.filter((group) => group.by === by).map(({ value }) => [value, shortened(value, 30)]);
    return values.length > 0 && choice(title, by, [["", "Any"], ...values], update);
  });
}
