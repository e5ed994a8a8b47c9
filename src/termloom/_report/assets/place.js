// The reader's place in a view: how far it is scrolled, and the link that they left it by. It is kept in the history,
// so that Back, Forward and a reload all return to it.

import { visit } from "./data.js";
import { pause } from "./dom.js";

const SETTLING = 150; // milliseconds; browsers limit how often the history may be written

const linksTo = (holder, href) =>
  [...holder.querySelectorAll("a[href]")].filter((a) => a.getAttribute("href") === href);

// `isMoving` says that the address is already another view's, while the old one is still on show.
export function keepPlace(holder, isMoving) {
  let timer = null;
  const keep = (element) => {
    clearTimeout(timer);
    if (isMoving()) return;
    const link = holder.contains(element) && element.closest("a[href]");
    const href = link ? link.getAttribute("href") : null;
    history.replaceState({ scrolled: window.scrollY, href, nth: linksTo(holder, href).indexOf(link) }, "");
  };
  const keepSoon = () => {
    const { hash } = location;
    clearTimeout(timer);
    timer = setTimeout(() => hash === location.hash && keep(document.activeElement), SETTLING);
  };
  document.addEventListener("click", (event) => keep(event.target), true);
  document.addEventListener("focusin", keepSoon);
  window.addEventListener("scroll", keepSoon);
  window.addEventListener("beforeunload", () => keep(document.activeElement));
}

// A view may still be reading its lines, and be too short for the place. Unless the reader moves, it is tried again.
export async function returnToPlace(holder) {
  const [{ scrolled = 0, href, nth }, request] = [history.state ?? {}, visit.number];
  const go = () => {
    const link = linksTo(holder, href)[nth];
    for (let box = link?.closest("details"); box; box = box.parentElement.closest("details")) box.open = true;
    link?.focus({ preventScroll: true });
    window.scrollTo(0, scrolled);
    return [window.scrollY, document.activeElement];
  };
  const [reached, focused] = go();
  const isLoading = () => request === visit.number && holder.querySelector("[aria-busy=true]");
  if (!(scrolled || href) || !isLoading()) return;
  while (isLoading()) await pause(SETTLING);
  if (request === visit.number && window.scrollY === reached && document.activeElement === focused) go();
}
