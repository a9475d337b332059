// Helpers for building the page. Text is only ever added as text.

export const byId = id => document.getElementById(id);

export function make(tag, fields, ...children) {
  const element = Object.assign(document.createElement(tag), fields);
  element.append(...children);
  return element;
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Runs a click's action, unless a key asks the browser to open the link elsewhere. */
export function onPlainClick(link, action) {
  link.addEventListener("click", event => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    action();
  });
}

/** Replaces an element's children, and gives the focus to the new one that has the same `data-key`. */
export function refill(element, children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...children);
  if (key) [...element.querySelectorAll("[data-key]")].find(control => control.dataset.key === key)?.focus();
}
