// The list of models. Cards and their thumbnails are made only as they come into sight.

import { byId, counted, make, onPlainClick } from "./dom.js";
import { getFrame, paint } from "./server.js";
import * as state from "./state.js";

const CARDS_AT_A_TIME = 60;
const THUMBNAIL_SIDE = 192;

export class Browser {
  #names;
  #lowerCaseNames;
  #initial;
  #found = [];
  /** The search and the generation of files that the cards are for. */
  #shown = null;
  /** Where the list was when a model was opened from it. */
  #place = null;
  #requests = new Map();
  #nearTheEnd = new IntersectionObserver(entries => entries.at(-1).isIntersecting && this.#extend(), { rootMargin: "600px" });
  #inSight = new IntersectionObserver(entries => entries.forEach(entry => this.#follow(entry)), { rootMargin: "200px" });

  constructor({ models, initial }) {
    this.#names = models;
    this.#lowerCaseNames = models.map(name => name.toLowerCase());
    this.#initial = initial;
    byId("search").addEventListener("input", event => state.change({ search: event.target.value }, "search"));
  }

  queryOf = model => new URLSearchParams([["model", model], ...this.#initial]);

  /** Returns the state of the list as it was last shown. */
  query = () => state.assign(new URLSearchParams(), { search: this.#shown?.search ?? null });

  show(generation) {
    const search = state.get("search") ?? "";
    if (byId("search").value !== search) byId("search").value = search;
    if (this.#shown?.search !== search) {
      const words = search.toLowerCase().split(/\s+/);
      this.#found = this.#names.filter((_, index) => words.every(word => this.#lowerCaseNames[index].includes(word)));
      const all = counted(this.#names.length, "model");
      byId("count").textContent = search ? `${this.#found.length.toLocaleString("en")} of ${all}` : all;
      this.#inSight.disconnect();
      this.#requests.forEach(request => request.abort());
      this.#requests.clear();
      byId("cards").replaceChildren();
      this.#extend();
    } else if (this.#place) {
      scrollTo(0, this.#place.scrollY);
      this.#place.link.focus({ preventScroll: true });
      if (this.#shown.generation !== generation) [...byId("cards").children].forEach(card => this.#inSight.observe(card));
    }
    this.#shown = { search, generation };
    this.#place = null;
  }

  #extend() {
    const cards = byId("cards");
    const names = this.#found.slice(cards.childElementCount, cards.childElementCount + CARDS_AT_A_TIME);
    cards.append(...names.map(name => this.#card(name)));
    this.#nearTheEnd.disconnect();
    if (cards.childElementCount < this.#found.length) this.#nearTheEnd.observe(byId("more"));
  }

  #card(name) {
    const folderLength = name.lastIndexOf("/") + 1;
    const link = make("a", { href: `?${this.queryOf(name)}`, ariaLabel: name },
      make("canvas", { className: "backed", width: 1, height: 1 }),
      make("p", {}, name.slice(folderLength)),
      make("p", { className: "quiet" }, name.slice(0, folderLength)));
    onPlainClick(link, () => {
      this.#place = { scrollY, link };
      state.go(this.queryOf(name));
    });
    const card = make("figure", {}, link, make("figcaption", {}));
    card.dataset.model = name;
    this.#inSight.observe(card);
    return card;
  }

  /** Asks for the thumbnail of a card that comes into sight, and gives up on one that has left it. */
  async #follow({ target: card, isIntersecting }) {
    this.#requests.get(card)?.abort();
    this.#requests.delete(card);
    if (!isIntersecting) return;
    const request = new AbortController();
    this.#requests.set(card, request);
    const query = state.assign(this.queryOf(card.dataset.model), { size: THUMBNAIL_SIDE });
    const frame = await getFrame("thumbnail", query, request.signal);
    if (!frame) return;
    this.#requests.delete(card);
    this.#inSight.unobserve(card);
    if (frame.image) paint(card.querySelector("canvas"), frame);
    const messages = frame.error ? [frame.error] : frame.warnings.map(warning => warning.message);
    const caption = card.lastChild;
    caption.className = frame.error ? "error" : "warning";
    caption.textContent = frame.error ? "Cannot be drawn" : messages.length ? counted(messages.length, "warning") : "";
    caption.title = messages.join("\n");
  }
}
