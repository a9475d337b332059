// The side panel: options, settings, rules, parts, textures, warnings, and the explanation of a pixel.

import { byId, counted, make, refill } from "./dom.js";
import * as state from "./state.js";

/** The options that are always in sight. */
const PICTURE_OPTIONS = ["view", "look", "team", "background", "size", "preset"];
/** The options that have controls of their own. */
const OWN_CONTROLS = ["set", "disable-rule"];
const FATES = { shown: "Shown", hidden: "Behind another face", cut: "Cut out by its alpha", removed: "Left out by a rule" };

const hex = colour => colour.slice(0, 3).map(channel => channel.toString(16).padStart(2, "0")).join("");
const globOf = name => name.replace(/[*?[\]{},\\]/g, "[$&]");

/** Gives a control the function that shows the state in it. */
function following(control, key, show) {
  control.dataset.key = key;
  control.addEventListener("follow", show);
  show();
  return control;
}

/** Returns a label and a control. `choices` are offered, and are all that it takes if `isClosed`. */
function field({ name, help, syntax, choices = [], isClosed, isFlag, repeats, read, write }) {
  const id = `field-${name}`;
  const label = make("label", { htmlFor: id, title: help }, name);
  const options = choices.map(choice => new Option(choice));
  if (isFlag) {
    const box = make("input", { id, title: help, type: "checkbox", onchange: () => write(box.checked ? "true" : null) });
    return [label, following(box, id, () => box.checked = read() === "true")];
  }
  const control = isClosed ? make("select", {}, new Option("default", ""), ...options)
    : make(repeats ? "textarea" : "input", { placeholder: syntax, spellcheck: false, autocomplete: "off" });
  Object.assign(control, { id, title: help, onchange: () => write(repeats ? control.value.split("\n") : control.value.trim()) });
  let shown = null;
  // What the user is typing stays until the state has a new value.
  following(control, id, () => {
    const value = [read() ?? ""].flat().join("\n");
    if (value !== shown) control.value = value;
    shown = value;
  });
  if (isClosed || repeats || !choices.length) return [label, control];
  control.setAttribute("list", `${id}-choices`);
  return [label, control, make("datalist", { id: `${id}-choices` }, ...options)];
}

function optionField(option, teams) {
  const { name, repeats, replaces } = option;
  const write = value => state.change({ ...Object.fromEntries(value ? replaces.map(other => [other, null]) : []), [name]: value });
  const choices = name === "team" ? teams : option.choices;
  const isClosed = choices.length > 0 && !repeats && !["team", "view", "border"].includes(name);
  return field({ ...option, choices, isClosed, read: () => repeats ? state.getAll(name) : state.get(name), write });
}

function settingField({ key, help, syntax, values }) {
  // A key such as `bve.var.NAME` stands for a family, whose members are written one to a line.
  const [, prefix, member] = key.match(/^(.*\.)([A-Z]+)$/) ?? [];
  if (member) {
    const read = () => state.getAll("set").filter(pair => pair.startsWith(prefix)).map(pair => pair.slice(prefix.length));
    const write = lines => state.change({ set: state.withSettings(prefix, lines.filter(Boolean).map(line => prefix + line)) });
    return field({ name: key, help, syntax: `${member}=${syntax}`, repeats: true, read, write });
  }
  const words = syntax.split("|");
  const keywords = words.filter(word => /^[a-z][a-z\d-]*$/.test(word));
  const write = value => {
    const pairs = state.withSettings(`${key}=`, value ? [`${key}=${value}`] : []);
    // Walking sets a position, which would win over a station.
    state.change({ set: pairs.filter(pair => key !== "bve.station" || !pair.startsWith("bve.position=")) });
  };
  const isClosed = keywords.length === words.length;
  return field({ name: key, help, syntax, choices: [...keywords, ...values], isClosed, read: () => state.setting(key), write });
}

/** Returns a checkbox that is ticked unless a repeated option has a value. */
function untickToAdd(option, value, label, key) {
  const box = make("input", { type: "checkbox", onchange: () => state.toggle(option, value, !box.checked) });
  return make("label", {}, following(box, key, () => box.checked = !state.getAll(option).includes(value)), " ", label);
}

function partTree(parts) {
  const items = parts.map(({ name, faces }, index) => make("li", {},
    untickToAdd("hide", globOf(name), name || "(no name)", `part-${index}`),
    make("span", { className: "quiet" }, faces ? ` ${counted(faces, "face")}` : ""),
    make("ul", {})));
  parts.forEach(({ parent }, index) => items[parent]?.lastChild.append(items[index]));
  return items.filter((_, index) => !items[parts[index].parent]);
}

function fill(id, heading, children) {
  const [summary, body] = byId(id).children;
  summary.textContent = heading;
  byId(id).hidden = !children.length;
  refill(body, children);
}

export class Panels {
  #options;
  #rules = [];
  /** What the panels were last built from. */
  #description = null;
  #warnings = null;

  constructor(options) {
    this.#options = options.filter(option => !OWN_CONTROLS.includes(option.name));
    this.#showOptions([]);
  }

  /** Makes every control show the state. */
  follow() {
    document.querySelectorAll("aside [data-key]").forEach(control => control.dispatchEvent(new Event("follow")));
  }

  #showOptions(teams) {
    const fields = options => options.flatMap(option => optionField(option, teams));
    fill("picture-options", "Picture", fields(PICTURE_OPTIONS.map(name => this.#options.find(option => option.name === name))));
    fill("other-options", "All other options", fields(this.#options.filter(option => !PICTURE_OPTIONS.includes(option.name))));
  }

  /** Shows a model, or nothing of one. */
  showModel({ info: { parts, textures } = { parts: [], textures: [] }, teams = [], settings = [], rules = [] }) {
    const description = JSON.stringify([parts, textures, teams, settings]);
    if (description === this.#description) return;
    this.#description = description;
    this.#rules = rules;
    this.#showOptions(teams);
    fill("parts", counted(parts.length, "part"), partTree(parts));
    fill("settings", "The format's settings", settings.flatMap(settingField));

    const missing = textures.filter(texture => !texture.found);
    const texture = ({ name, found, file }) =>
      make("li", { className: found ? "" : "error", title: file ?? "" }, found ? name : `${name} (missing)`);
    const heading = counted(textures.length, "texture") + (missing.length ? `, ${missing.length} missing` : "");
    fill("textures", heading, [...missing, ...textures.filter(texture => texture.found)].map(texture));

    const rule = ({ id, summary }) => make("li", {}, untickToAdd("disable-rule", id, id, `rule-${id}`), make("p", { className: "quiet" }, summary));
    fill("rules", counted(rules.length, "draw rule"), rules.map(rule));
  }

  showWarnings(warnings) {
    const lines = warnings.map(({ kind, message }) => `${message} [${kind}]`);
    if (`${lines}` === this.#warnings) return;
    this.#warnings = `${lines}`;
    fill("warnings", counted(lines.length, "warning"), lines.map(line => make("li", { className: "warning" }, line)));
  }

  /** Shows the faces at a pixel, each with its rules. Rules that are off are listed too, to be turned on again. */
  showPixel(pixel) {
    const body = byId("why").lastElementChild;
    const line = (text, className = "") => make("p", { className }, text);
    if (!pixel) return refill(body, [line("Click the picture to see which faces and rules made a pixel.", "quiet")]);
    if (pixel.error) return refill(body, [line(pixel.error, "error")]);

    const ruleList = ids => make("ul", {}, ...ids.map(id => {
      const rule = this.#rules.find(known => known.id === id);
      return make("li", { title: rule ? `${rule.summary}\nOff: ${rule.naive}` : "" }, untickToAdd("disable-rule", id, id, `why-${id}`));
    }));
    const article = ({ fate, part, face, material, rules }) => make("article", { className: fate },
      make("strong", {}, `${part}, face ${face}`), line(`${FATES[fate]}. ${material}`, "quiet"), ruleList(rules));
    const swatch = make("span", { className: "swatch" });
    swatch.style.background = `#${hex(pixel.colour)}`;
    const off = state.getAll("disable-rule");
    refill(body, [
      pixel.faces.length ? make("p", {}, swatch, `${hex(pixel.colour)}, nearest face first`) : line("No face lies there."),
      ...pixel.faces.map(article),
      ...(off.length ? [make("article", {}, make("strong", {}, "Turned off"), ruleList(off))] : []),
    ]);
  }
}
