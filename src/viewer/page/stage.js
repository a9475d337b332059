// The picture of one model: it asks for frames as the state changes, and moves the camera.

import { Camera } from "./camera.js";
import { byId } from "./dom.js";
import { listen } from "./gestures.js";
import { Player } from "./player.js";
import { getFrame, oneAtATime, paint } from "./server.js";
import * as state from "./state.js";

const MAX_SIDE = 2048;
const ZOOM_PER_NOTCH = 1.15;

export class Stage {
  player = new Player(() => this.#startOrStop());
  /** The last frame that had a picture. */
  frame = null;
  /** What the model's format says about it. */
  details = {};
  #canvas = byId("picture");
  /** The camera that takes the place of a fitted one while a clip plays. */
  #pinned = null;
  /** Whether the user has chosen between orbiting and walking. */
  #hasChosenMode = false;
  #onFrame;

  constructor({ onFrame, onPick }) {
    this.#onFrame = onFrame;
    const reset = () => state.change(Camera.reset());
    const turn = (right, down) => this.#move(camera => camera.turn(right, down, this.#isWalking));
    const walk = (forward, right) => this.#move(camera => camera.walk(forward, right));
    const pick = (x, y) => this.frame && onPick(Math.floor(x * this.frame.width), Math.floor(y * this.frame.height));
    listen(this.#canvas, {
      zoomPerNotch: ZOOM_PER_NOTCH,
      turn,
      // The scene follows the hand, so a walker turns the other way.
      drag: (right, down) => this.#isWalking ? turn(-right, -down) : turn(right, down),
      pan: (right, down) => this.#move(camera => camera.pan(right, down)),
      approach: notches => this.#isWalking ? walk(notches, 0) : this.#move(camera => camera.zoom(ZOOM_PER_NOTCH ** notches)),
      walk,
      pick,
      keys: {
        Enter: () => pick(0.5, 0.5),
        0: reset,
        " ": () => this.player.toggle(),
        ",": () => this.player.step(-1),
        ".": () => this.player.step(1),
      },
    });
    byId("reset").addEventListener("click", reset);
    byId("mode").addEventListener("input", () => this.#hasChosenMode = true);
    new ResizeObserver(() => this.refresh()).observe(byId("stage"));
  }

  get #isWalking() {
    return byId("mode").value === "walk";
  }

  /** Forgets the last model. */
  clear() {
    this.player.stop();
    this.frame = null;
    this.details = {};
    this.#hasChosenMode = false;
    this.#canvas.getContext("2d").clearRect(0, 0, this.#canvas.width, this.#canvas.height);
  }

  /** Returns the query of the picture that the state gives. Without a size of its own, it fills the stage. */
  query() {
    const query = state.copy();
    if (query.has("size") || query.has("preset") || query.get("view") === "game") return query;
    const { clientWidth, clientHeight } = byId("stage");
    const scale = Math.min(devicePixelRatio, MAX_SIDE / Math.max(clientWidth, clientHeight));
    return state.assign(query, { size: [clientWidth, clientHeight].map(side => Math.max(1, Math.round(side * scale))).join("x") });
  }

  /** Puts the marker on a pixel, or hides it. */
  mark(pixel) {
    const marker = byId("marker");
    marker.hidden = !pixel;
    if (!pixel) return;
    const canvas = this.#canvas;
    marker.style.left = `${canvas.offsetLeft + (pixel.x + 0.5) * canvas.clientWidth / canvas.width}px`;
    marker.style.top = `${canvas.offsetTop + (pixel.y + 0.5) * canvas.clientHeight / canvas.height}px`;
  }

  /** Draws again after a change of the state. */
  follow() {
    this.#pinned = null;
    this.refresh();
  }

  refresh = oneAtATime(async () => {
    const model = state.get("model");
    if (model === null) return;
    const isPlaying = this.player.isPlaying;
    const query = this.query();
    if (isPlaying) state.assign(query, { ...this.#pinned, time: this.player.time });
    this.#canvas.ariaBusy = true;
    const frame = await getFrame("frame", query);
    if (!frame) return this.player.stop();
    if (frame.stale || model !== state.get("model")) return void this.refresh();
    this.#show(frame);
    this.#canvas.ariaBusy = `${query}` !== `${this.query()}`;
    this.#onFrame(frame);
    if (this.player.isPlaying) {
      if (frame.shot && !this.#pinned && this.#hasStateCamera(query)) this.#pin();
      requestAnimationFrame(this.refresh);
    }
  });

  /** Returns whether a query was made from the state as it is now, apart from its time. */
  #hasStateCamera(query) {
    const withoutTime = some => `${state.assign(new URLSearchParams(some), { time: null })}`;
    return withoutTime(query) === withoutTime(this.query());
  }

  #pin() {
    this.#pinned = new Camera(this.frame, this.details).pinned();
  }

  #startOrStop() {
    if (this.player.isPlaying) this.#pin();
    this.refresh();
  }

  #move(optionsOf) {
    if (this.frame?.shot) state.change(optionsOf(new Camera(this.frame, this.details)), "camera");
  }

  #show(frame) {
    const canvas = this.#canvas;
    Object.assign(byId("error"), { hidden: !frame.error, textContent: frame.error ?? "" });
    canvas.classList.toggle("outdated", Boolean(frame.error));
    if (frame.error) return this.player.stop();

    if (!this.#hasChosenMode && frame.controls && state.get("eye") === null && !this.player.isPlaying) {
      byId("mode").value = frame.controls.isInside ? "walk" : "orbit";
    }
    // The pinned camera is not the one that the state describes.
    const isPinned = this.player.isPlaying && this.#pinned?.eye;
    if (!isPinned) this.frame = frame;
    paint(canvas, frame);
    const { clientWidth, clientHeight } = byId("stage");
    const fit = Math.min(clientWidth / frame.width, clientHeight / frame.height);
    const scale = fit > 1 ? Math.floor(fit) : fit;
    Object.assign(canvas.style, { width: `${frame.width * scale}px`, height: `${frame.height * scale}px` });
    canvas.classList.toggle("enlarged", scale > 1);
    byId("timing").textContent = `${frame.width} × ${frame.height}, ${frame.milliseconds.toFixed(0)} ms`;
    if (frame.shot) this.player.follow(frame.shot);
  }
}
