// The page's state, which is the query of its URL: `model` and its shot options, or `search`.

/** Changes of one kind that follow each other this closely are one step of the history. */
const GESTURE_MS = 700;
/** Browsers limit how often the URL may change. */
const WRITE_MS = 150;

let query = new URLSearchParams(location.search);
let gesture = { kind: null, time: 0 };
let pendingWrite = null;
const listeners = [];

export const get = name => query.get(name);
export const getAll = name => query.getAll(name);
export const copy = () => new URLSearchParams(query);
export const onChange = listener => listeners.push(listener);
const notify = () => listeners.forEach(listener => listener());

function flush() {
  if (pendingWrite === null) return;
  clearTimeout(pendingWrite);
  pendingWrite = null;
  history.replaceState(history.state, "", `?${query}`);
}

/** Goes to another state. `kind` names a gesture, such as a drag, and "same" adds no step to the history. */
export function go(next, kind = null) {
  if (`${next}` === `${query}`) return;
  const now = performance.now();
  if (kind === "same" || kind !== null && kind === gesture.kind && now - gesture.time < GESTURE_MS) {
    pendingWrite ??= setTimeout(flush, WRITE_MS);
  } else {
    flush();
    history.pushState(null, "", `?${next}`);
  }
  query = next;
  gesture = { kind, time: now };
  notify();
}

/** Sets options in a query. A list gives several values, and null or "" none. */
export function assign(target, changes) {
  for (const [name, value] of Object.entries(changes)) {
    target.delete(name);
    for (const each of [value].flat()) if (each !== null && each !== "") target.append(name, each);
  }
  return target;
}

export const change = (changes, kind) => go(assign(copy(), changes), kind);

/** Adds a value to an option that repeats, or removes it. */
export function toggle(name, value, isPresent) {
  change({ [name]: [...getAll(name).filter(other => other !== value), isPresent ? value : null] });
}

export const setting = key => getAll("set").findLast(pair => pair.startsWith(`${key}=`))?.slice(key.length + 1);

/** Returns the values of `set`, with those that start with `prefix` replaced by some pairs. */
export const withSettings = (prefix, pairs) => [...getAll("set").filter(pair => !pair.startsWith(prefix)), ...pairs];

addEventListener("popstate", () => {
  clearTimeout(pendingWrite);
  pendingWrite = null;
  gesture = { kind: null, time: 0 };
  query = new URLSearchParams(location.search);
  notify();
});
addEventListener("beforeunload", flush);
