/** Builds elements. Text only ever goes in as text, so no name can become markup. */

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  fill(element, ...children);
  return element;
}

/**
 * Makes these the children, leaving in place those that are already, which so keep the focus.
 * @param {Element} parent
 * @param {...Child} children
 */
export function fill(parent, ...children) {
  const nodes = children.flatMap((child) =>
    child ? [typeof child === "string" ? new Text(child) : child] : []);
  const kept = new Set(nodes);

  for (const old of [...parent.childNodes]) if (!kept.has(old)) old.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/**
 * @param {string} className
 * @param {...Child} children
 */
export const div = (className, ...children) => h("div", { className }, ...children);

/**
 * @param {string} className
 * @param {...Child} children
 */
export const span = (className, ...children) => h("span", { className }, ...children);

/** @param {...Child} children */
export const hint = (...children) => h("p", { className: "hint" }, ...children);

/**
 * A name, which cannot turn the text around it however it is written.
 * @param {string} name
 */
export const named = (name) => h("bdi", {}, name);

/**
 * A button that ignores presses while its action is under way.
 * @param {string} label
 * @param {() => unknown} action
 * @param {string} [className]
 */
export function button(label, action, className = "") {
  const element = h("button", { type: "button", className }, label);
  element.onclick = async () => {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    try {
      await action();
    } finally {
      element.ariaBusy = null;
    }
  };
  return element;
}

/**
 * A face, or a silhouette where there is none.
 * @param {string | false} url
 */
export function portrait(url) {
  if (!url) return span("portrait");
  const image = h("img", { loading: "lazy", src: url, alt: "", draggable: false });
  image.onerror = () => image.remove();
  return span("portrait", image);
}

/**
 * @param {Child} title
 * @param {...Child} actions
 */
export const header = (title, ...actions) =>
  h("header", {}, h("h1", {}, title), div("actions", ...actions));

/**
 * What a screen says when it has nothing to list.
 * @param {string} title
 * @param {...Child} children
 */
export const empty = (title, ...children) => div("empty", h("h2", {}, title), ...children);
