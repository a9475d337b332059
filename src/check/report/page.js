// The URL's fragment holds the whole state. Controls change that, and `show` makes the page agree with it.
const DEFAULTS = { filter: "", cause: "", mode: "side", zoom: "1", backdrop: "", card: "" };
// Only this many cards are laid out at first, and as many more each time that the end of the list comes into view.
const CARDS_AT_ONCE = 50;

const all = (selector, parent = document) => [...parent.querySelectorAll(selector)];
const byId = id => document.getElementById(id);
const setStyle = (name, value) => document.documentElement.style.setProperty(name, value);
const searchable = element => ({ element, text: `${element.textContent} ${element.dataset.rules ?? ""}`.toLowerCase() });

const cards = all("article").map(searchable);
const passed = all("details li").map(searchable);
const choices = {
  mode: all("#modes button").map(button => button.dataset.mode),
  zoom: all("#zoom option").map(option => option.value),
  backdrop: all("#backdrop option").map(option => option.value),
};
let state = {};
let matches = [];
let shownCount = 0;

function readUrl() {
  const given = new URLSearchParams(location.hash.slice(1));
  const valueOf = key => given.has(key) && (choices[key]?.includes(given.get(key)) ?? true) ? given.get(key) : DEFAULTS[key];
  return Object.fromEntries(Object.keys(DEFAULTS).map(key => [key, valueOf(key)]));
}

// Changes the state. Back undoes a step, unless it is as small as one letter of the filter.
function change(values, { isStep = true, scrolls = true } = {}) {
  const next = { ...state, ...values };
  const fragment = new URLSearchParams(Object.entries(next).filter(([key, value]) => value !== DEFAULTS[key]));
  history[isStep ? "pushState" : "replaceState"](null, "", `#${fragment}`);
  show(next, scrolls);
}

function show(next, scrolls = true) {
  const hasChanged = (...keys) => keys.some(key => next[key] !== previous[key]);
  const previous = state;
  state = next;
  for (const id of ["filter", "zoom", "backdrop"]) byId(id).value = state[id];
  for (const button of all("#modes button")) button.ariaPressed = button.dataset.mode === state.mode;
  for (const button of all("#groups button")) button.ariaPressed = button.dataset.cause === state.cause;
  document.body.dataset.mode = state.mode;
  setStyle("--zoom", state.zoom);
  setStyle("--backdrop", state.backdrop);

  if (hasChanged("filter", "cause")) applyFilter();
  if (hasChanged("mode", "zoom")) matches.slice(0, shownCount).forEach(centreOnChange);
  if (hasChanged("card", "mode", "zoom")) markCurrentCard(scrolls);
}

function applyFilter() {
  const words = state.filter.toLowerCase().split(/\s+/);
  const hasWords = ({ text }) => words.every(word => text.includes(word));
  const hasCause = ({ element }) => !state.cause || all(".cause", element).some(item => item.textContent === state.cause);
  for (const card of matches.slice(0, shownCount)) card.hidden = true;
  for (const item of passed) item.element.hidden = !hasWords(item);
  matches = cards.filter(card => hasWords(card) && hasCause(card)).map(card => card.element);
  shownCount = 0;
  showUpTo(CARDS_AT_ONCE);
  byId("showing").textContent = state.filter || state.cause ? `${matches.length} of ${cards.length} shown` : "";
}

function showUpTo(count) {
  const added = matches.slice(shownCount, count);
  shownCount += added.length;
  for (const card of added) card.hidden = false;
  added.forEach(centreOnChange);
  byId("more").hidden = shownCount === matches.length;
}

function centreOnChange(card) {
  if (!card.dataset.x) return;
  const centre = pixel => (Number(pixel) + 0.5) * state.zoom;
  for (const view of all(".view", card)) {
    view.scrollTo(centre(card.dataset.x) - view.clientWidth / 2, centre(card.dataset.y) - view.clientHeight / 2);
  }
}

const currentIndex = () => matches.findIndex(card => card.dataset.name === state.card);

function markCurrentCard(scrolls) {
  document.querySelector("article[aria-current]")?.removeAttribute("aria-current");
  const card = matches[currentIndex()];
  if (!card) return;
  // The card can scroll to the top only if others follow it.
  showUpTo(currentIndex() + CARDS_AT_ONCE);
  card.ariaCurrent = "true";
  setStyle("--nav-height", `${document.querySelector("nav").offsetHeight + 8}px`);
  if (scrolls) card.scrollIntoView();
}

function step(list, index, by) {
  return list[Math.min(Math.max(index + by, 0), list.length - 1)];
}

// Returns the current card or, if the reader has scrolled away from that, the first one in view.
function cardInView() {
  const top = document.querySelector("nav").getBoundingClientRect().bottom;
  const isInView = card => card.getBoundingClientRect().bottom > Math.max(top, 0) + 40 && card.getBoundingClientRect().top < innerHeight;
  return [matches[currentIndex()], ...matches.slice(0, shownCount)].find(card => card && isInView(card));
}

const select = card => card && change({ card: card.dataset.name }, { isStep: false });

function moveBy(count) {
  select(state.card ? step(matches, matches.indexOf(cardInView()), count) : cardInView() ?? matches[0]);
}

// Changes how pictures are shown. That moves the cards, so the one in view becomes current, which keeps it there.
function changeLayout(values) {
  change({ ...values, card: state.card || scrollY > 0 ? cardInView()?.dataset.name ?? "" : "" });
}

function zoomBy(count) {
  changeLayout({ zoom: step(choices.zoom, choices.zoom.indexOf(state.zoom), count) });
}

function copyFromCard() {
  select(cardInView());
  matches[currentIndex()]?.querySelector(".copy")?.click();
}

function copy(button) {
  getSelection().selectAllChildren(button.previousElementSibling);
  // Unlike the Clipboard API, this also works on a page that a CI server hands out over plain HTTP.
  button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  setTimeout(() => button.textContent = "Copy", 1500);
}

function swipe(card, percent) {
  const slider = card.querySelector(".swipe");
  slider.value = percent;
  card.style.setProperty("--swipe", `${slider.value}%`);
}

function dragSwipe(event) {
  const view = event.target.closest(".pair .view");
  if (!view || state.mode !== "swipe" || !event.buttons || event.target === view && !view.hasPointerCapture(event.pointerId)) return;
  view.setPointerCapture(event.pointerId);
  const box = view.getBoundingClientRect();
  swipe(view.closest("article"), 100 * (event.clientX - box.left) / box.width);
}

const KEYS = {
  "j": () => moveBy(1),
  "k": () => moveBy(-1),
  "m": () => changeLayout({ mode: choices.mode[(choices.mode.indexOf(state.mode) + 1) % choices.mode.length] }),
  "+": () => zoomBy(1),
  "=": () => zoomBy(1),
  "-": () => zoomBy(-1),
  "c": copyFromCard,
  "/": () => byId("filter").focus(),
};

addEventListener("keydown", event => {
  if (event.target.id === "filter") {
    if (event.key === "Enter" || event.key === "Escape") event.target.blur();
  } else if (KEYS[event.key] && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    KEYS[event.key]();
  }
});
addEventListener("click", ({ target }) => {
  if (target.closest("article")) change({ card: target.closest("article").dataset.name }, { isStep: false, scrolls: false });
  if (target.matches(".copy")) copy(target);
  if (target.matches("#modes button")) changeLayout({ mode: target.dataset.mode });
  if (target.matches("#groups button")) change({ cause: target.dataset.cause === state.cause ? "" : target.dataset.cause });
  if (target.matches("#more")) showUpTo(shownCount + CARDS_AT_ONCE);
});
addEventListener("input", ({ target }) => {
  if (target.matches(".swipe")) swipe(target.closest("article"), target.value);
  else if (target.id === "zoom") changeLayout({ zoom: target.value });
  else change({ [target.id]: target.value }, { isStep: target.id !== "filter" || !state.filter });
});
addEventListener("pointerdown", dragSwipe);
addEventListener("pointermove", dragSwipe);
// Scroll events do not bubble, so this listens on their way down.
addEventListener("scroll", ({ target }) => {
  if (!target.matches?.(".view")) return;
  for (const view of all(".view", target.closest("article"))) view.scrollTo(target.scrollLeft, target.scrollTop);
}, true);
addEventListener("popstate", () => show(readUrl()));
new IntersectionObserver(([more]) => more.isIntersecting && showUpTo(shownCount + CARDS_AT_ONCE), { rootMargin: "100%" })
  .observe(byId("more"));
show(readUrl());
