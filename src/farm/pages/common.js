const control = id => document.getElementById(id);
const data = JSON.parse(control("data").textContent);

function make(tag, fields, ...children) {
  const element = Object.assign(document.createElement(tag), fields);
  element.append(...children);
  return element;
}

const offer = (id, values) => control(id).append(...[...new Set(values)].map(value => new Option(value)));

/** Keeps some controls in the URL, so that a link, a reload and Back all give the same page. `show` draws it. */
function keepInUrl(ids, show) {
  const property = id => control(id).type === "checkbox" ? "checked" : "value";
  const defaults = new Map(ids.map(id => [id, `${control(id)[property(id)]}`]));
  let lastChanged = null;
  function read() {
    const state = new URLSearchParams(location.hash.slice(1));
    for (const id of ids) {
      const value = state.get(id) ?? defaults.get(id);
      control(id)[property(id)] = property(id) === "checked" ? value === "true" : value;
      if (control(id).selectedIndex === -1) control(id).value = defaults.get(id);
    }
    lastChanged = null;
    apply();
  }
  function write({ target }) {
    const changed = ids.map(id => [id, `${control(id)[property(id)]}`]).filter(([id, value]) => value !== defaults.get(id));
    // Typing is one step of the history.
    const isSameStep = target === lastChanged && target.type === "search";
    history[isSameStep ? "replaceState" : "pushState"](null, "", `#${new URLSearchParams(changed)}`);
    lastChanged = target;
    apply();
  }
  function apply() {
    document.body.style.setProperty("--backdrop", control("backdrop").value);
    show();
  }
  ids.forEach(id => control(id).addEventListener("input", write));
  addEventListener("popstate", read);
  addEventListener("pageshow", read);
  read();
}
