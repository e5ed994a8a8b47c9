// Numbers and text as the page writes them.

export const isKnown = (value) => value !== null && value !== undefined;

const WHOLE_NUMBERS = new Intl.NumberFormat("en");
export const whole = (value) => WHOLE_NUMBERS.format(Math.round(value));
export const decimals = (places) => (value) => value.toFixed(places);

export function percent(share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  if (share < 1 && share >= 0.995) return ">99%";
  return `${(100 * share).toFixed(share > 0 && share < 0.0995 ? 1 : 0)}%`;
}

export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

export function shortened(text, length) {
  const characters = Array.from(text.slice(0, 2 * length + 2));
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : text;
}

// A slice may cut an astral character in two.
export const tidySlice = (text, start, end) => text.slice(Math.max(start, 0), end).replace(/\p{Cs}/gu, "");
