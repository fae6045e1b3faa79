// Where each list was scrolled to, so that a view comes back as it was left.

interface Place {
  top: number;
  /** What the list showed. The place means nothing for anything else. */
  subject: string;
}

let places = new Map<string, Place>();
const watched = new WeakMap<Element, Place>();

/** Call it whenever the subject changes. Returns whether it has scrolled, which only a first call can. */
export function restoreScroll(element: Element, name: string, subject: string): boolean {
  const known = watched.get(element);
  if (known) {
    known.subject = subject;
    return false;
  }
  const [earlier, place] = [places.get(name), { top: 0, subject }];
  watched.set(element, place);
  places.set(name, place);
  element.addEventListener("scroll", () => (place.top = element.scrollTop));
  if (earlier?.subject !== subject || earlier.top === 0) return false;
  element.scrollTop = place.top = earlier.top;
  return true;
}

export function forgetScrolls(): void {
  places = new Map();
}
