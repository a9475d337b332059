// Shows the list or one model, as the state says, and follows the model's files.

import { Browser } from "./browse.js";
import { byId, counted, onPlainClick } from "./dom.js";
import { Panels } from "./panels.js";
import { getJson, oneAtATime } from "./server.js";
import { Stage } from "./stage.js";
import * as state from "./state.js";

const POLL_MS = 250;
/** How long the state must rest before what goes with the picture is fetched. */
const SETTLE_MS = 120;
/** The options that can change what a model holds. */
const LOAD_OPTIONS = ["model", "set", "disable-rule", "view", "attach"];

const catalogue = await getJson("catalogue");
const browser = new Browser(catalogue);
const panels = new Panels(catalogue.options);
const stage = new Stage({ onFrame, onPick });
const pixelForm = document.querySelector("#why form");

let shownModel;
/** The number of times that the server has found a file changed. */
let generation = 0;
/** What the description in the panels was fetched for. */
let describedLoad = null;
let pickedPixel = null;
let settling;

function show() {
  const model = state.get("model");
  byId("browse").hidden = model !== null;
  byId("one").hidden = model === null;
  document.title = model === null ? "polykiln" : `${model} · polykiln`;
  if (model !== shownModel) switchTo(model);
  if (model === null) return browser.show(generation);
  panels.follow();
  stage.follow();
}

function switchTo(model) {
  shownModel = model;
  forgetPixel();
  describedLoad = null;
  stage.clear();
  if (model === null) return;
  stage.player.setClips([]);
  panels.showModel({});
  panels.showWarnings([]);
  byId("name").textContent = model;
  byId("facts").textContent = "";
  byId("all").hidden = catalogue.models.length === 1;
  scrollTo(0, 0);
  byId("picture").focus({ preventScroll: true });
}

function onFrame(frame) {
  generation = Math.max(generation, frame.generation ?? 0);
  panels.showWarnings(frame.warnings ?? []);
  if (pickedPixel && frame.image && pickedPixel.size !== sizeOf(frame)) forgetPixel();
  if (stage.player.isPlaying) {
    stage.mark(null);
    return describeModel();
  }
  byId("save").href = `picture.png?${stage.query()}`;
  byId("save").download = `${shownModel.split("/").at(-1)}.png`;
  clearTimeout(settling);
  settling = setTimeout(() => [describeModel, showExport, explain].forEach(task => task()), describedLoad ? SETTLE_MS : 0);
}

const describeModel = oneAtATime(async () => {
  const load = JSON.stringify([generation, LOAD_OPTIONS.map(state.getAll)]);
  if (load === describedLoad || shownModel === null) return;
  describedLoad = load;
  const description = await getJson("model", stage.query());
  if (!description?.info || load !== describedLoad) return;
  panels.showModel(description);
  stage.player.setClips(description.info.clips);
  stage.details = description.info.details ?? {};
  byId("facts").textContent = `${description.format}, ${counted(description.info.triangles, "triangle")}`;
});

async function showExport() {
  const exported = shownModel === null ? null : await getJson("export", stage.query());
  byId("command").textContent = exported?.command ?? "";
  byId("plan").textContent = exported?.plan ?? "";
}

const sizeOf = frame => `${frame?.width}x${frame?.height}`;

function forgetPixel() {
  pickedPixel = null;
  stage.mark(null);
  panels.showPixel(null);
}

function onPick(x, y) {
  stage.player.pause();
  pickedPixel = { x, y, size: sizeOf(stage.frame) };
  pixelForm.x.value = x;
  pixelForm.y.value = y;
  byId("why").open = true;
  explain();
}

const explain = oneAtATime(async () => {
  const pixel = pickedPixel;
  if (!pixel) return;
  stage.mark(pixel);
  const trace = await getJson(`explain/${pixel.x},${pixel.y}`, stage.query());
  if (pixel === pickedPixel) panels.showPixel(trace);
});

async function copy(id, what) {
  stage.player.pause();
  await showExport();
  const text = byId(id).textContent;
  try {
    await navigator.clipboard.writeText(text);
    byId("notice").textContent = text ? `Copied the ${what}` : "There is no picture to copy";
  } catch {
    byId("export").open = true;
    getSelection().selectAllChildren(byId(id));
    byId("notice").textContent = `The ${what} is selected: copy it`;
  }
  setTimeout(() => byId("notice").textContent = "", 3000);
}

async function poll() {
  const changes = shownModel !== null && await getJson("changes");
  if (changes && changes.generation !== generation) {
    generation = changes.generation;
    stage.refresh();
  }
  // A server that has gone is not asked again until the user does something.
  setTimeout(byId("offline").hidden ? poll : () => addEventListener("focus", poll, { once: true }), POLL_MS);
}

pixelForm.addEventListener("submit", event => {
  event.preventDefault();
  onPick(+pixelForm.x.value, +pixelForm.y.value);
});
byId("copy-command").addEventListener("click", () => copy("command", "command"));
byId("copy-plan").addEventListener("click", () => copy("plan", "plan entry"));
byId("save").addEventListener("click", () => {
  stage.player.pause();
  byId("save").href = `picture.png?${stage.query()}`;
});
onPlainClick(byId("all"), () => state.go(browser.query()));
history.scrollRestoration = "manual";
state.onChange(show);
if (catalogue.models.length === 1 && state.get("model") === null) state.go(browser.queryOf(catalogue.models[0]), "same");
else show();
poll();
