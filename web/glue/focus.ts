// Keeps the keyboard's place: when the control that has the focus leaves the page, its nearest
// neighbour takes it.

const FOCUSABLE = "button, a[href], input, select, textarea, [tabindex]";

/** What stood around the focus, nearest first. */
let surroundings: Element[] = [];
let focused: Element | undefined;

function around(element: Element): Element[] {
  const found = [];
  for (let at = element; at.parentElement; at = at.parentElement) {
    found.push(at.nextElementSibling, at.previousElementSibling, at.parentElement);
  }
  return found.filter((neighbour) => neighbour !== null);
}

function focusFirst(places: Element[]): void {
  for (const place of places.filter(({ isConnected }) => isConnected)) {
    for (const candidate of [place, ...place.querySelectorAll(FOCUSABLE)]) {
      if (!(candidate instanceof HTMLElement) || candidate.tabIndex < 0) continue;
      candidate.focus({ preventScroll: true });
      if (document.activeElement === candidate) return;
    }
  }
}

export function focusBeside(element: Element): void {
  focusFirst(around(element));
}

export function keepFocus(): void {
  addEventListener("focusin", ({ target }) => {
    if (target instanceof Element) [focused, surroundings] = [target, around(target)];
  });
  // A click on the background gives the focus up on purpose.
  addEventListener("pointerdown", ({ target }) => {
    if (!(target instanceof Node && focused?.contains(target))) focused = undefined;
  });
  new MutationObserver(() => {
    if (!focused || document.activeElement !== document.body) return;
    // One that was only moved, as the rows of a long list are, has lost the focus too.
    const places = [focused, ...(focused.isConnected ? [] : surroundings)];
    focused = undefined;
    focusFirst(places);
  }).observe(document.documentElement, { childList: true, subtree: true });
}
