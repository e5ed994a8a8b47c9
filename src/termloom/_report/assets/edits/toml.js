// Writing the edits file.

export function tomlValue(value) {
  if (Array.isArray(value)) return `[${value.map(tomlValue).join(", ")}]`;
  return JSON.stringify(value).replaceAll("\x7f", "\\u007f");
}

export function editsFile(entries) {
  const [lists, tables] = [[], []];
  for (const kind of new Set(entries.map((entry) => entry.kind))) {
    const some = entries.filter((entry) => entry.kind === kind);
    const values = some.map((entry) => entry.value);
    if ("name" in some[0]) {
      tables.push("", `[${kind}]`, ...some.map((entry) => `${tomlValue(entry.name)} = ${tomlValue(entry.value)}`));
    } else if (typeof values[0] === "string" || Array.isArray(values[0])) {
      lists.push(`${kind} = [`, ...values.map((value) => `  ${tomlValue(value)},`), "]");
    } else {
      const line = ([field, value]) => `${field} = ${tomlValue(value)}`;
      for (const fields of values) tables.push("", `[[${kind}]]`, ...Object.entries(fields).map(line));
    }
  }
  return ["# Corrections for termloom. Give this file to --edits.", ...lists, ...tables, ""].join("\n");
}
