/** A grid of what the API lists: fetched a page at a time, and kept up to date in place. */

import { MAX_LIMIT, get } from "./api.js";
import { button, div, fill, h } from "./dom.js";

/** @import { Params } from "./api.js" */

const PAGE_SIZE = 60;

/** @template Item */
export class List {
  /** @type {Item[]} */
  items = [];
  /** @type {string | null} */
  #next = null;
  /** @type {Map<string, HTMLElement>} */
  #nodes = new Map();
  /** Each fetch waits for the one before, so that pages stay in order. */
  #queue = Promise.resolve();
  #grid = div("grid");
  #more = button("Show more", () => this.#enqueue(() => this.#extend()), "more");
  #observer = new IntersectionObserver(
    (entries) => entries.some((entry) => entry.isIntersecting) && this.#more.click(),
    { rootMargin: "400px" });

  element = div("list");

  /**
   * @param {string} kind Both the path, and the key of the items in its reply.
   * @param {Params} params
   * @param {{tile: (item: Item) => HTMLElement, heading?: (item: Item) => string,
   *   empty: () => Node | Promise<Node>}} view
   */
  constructor(kind, params, view) {
    this.kind = kind;
    this.params = params;
    this.view = view;
  }

  /** Fetches again as much as is shown. */
  refresh = () => this.#enqueue(async () => {
    const limit = Math.min(Math.max(this.items.length, PAGE_SIZE), MAX_LIMIT);
    const page = await get(this.kind, { ...this.params, limit });
    this.items = page[this.kind];
    this.#next = page.next;
    if (this.items.length) this.#draw();
    else fill(this.element, await this.view.empty());
  });

  async #extend() {
    if (!this.#next) return;
    const page = await get(this.kind, { ...this.params, limit: PAGE_SIZE, cursor: this.#next });
    this.items.push(...page[this.kind]);
    this.#next = page.next;
    this.#draw();
  }

  /** @param {() => Promise<void>} task */
  #enqueue(task) {
    return (this.#queue = this.#queue.then(task, task));
  }

  #draw() {
    const earlier = this.#nodes;
    const keep = (/** @type {string} */ key, /** @type {() => HTMLElement} */ make) =>
      this.#nodes.has(key) || this.#nodes.set(key, earlier.get(key) ?? make());

    this.#nodes = new Map();
    for (const item of this.items) {
      const heading = this.view.heading?.(item);
      if (heading) keep(heading, () => h("h2", {}, heading));
      keep(JSON.stringify(item), () => this.view.tile(item));
    }

    // A tile that has changed is a new element, which takes over the focus.
    const focused =
      [...this.#grid.children].findIndex((tile) => tile.contains(document.activeElement));
    fill(this.#grid, ...this.#nodes.values());
    if (focused >= 0 && !this.#grid.contains(document.activeElement)) {
      const tile = this.#grid.children[Math.min(focused, this.#nodes.size - 1)];
      /** @type {HTMLElement} */ (tile.querySelector("a, button") ?? tile).focus();
    }

    fill(this.element, this.#grid, this.#next !== null && this.#more);
    this.#observer.disconnect();
    if (this.#next) this.#observer.observe(this.#more);
  }
}
