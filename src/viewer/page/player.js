// Plays, pauses and scrubs a clip. While it plays, its time stays out of the URL.

import { byId, make } from "./dom.js";
import * as state from "./state.js";

const STEP_SECONDS = 1 / 30;
/** How long a clip that plays once rests at its end. */
const REST_SECONDS = 0.5;

export class Player {
  #clips = [];
  /** The clip and time of the last frame. */
  #shot = null;
  /** The clock's reading at which the clip was at 0, or null while it is paused. */
  #start = null;
  #onPlay;

  constructor(onPlay) {
    this.#onPlay = onPlay;
    byId("play").addEventListener("click", () => this.toggle());
    byId("clip").addEventListener("input", event => {
      if (this.isPlaying) this.#start = performance.now();
      state.change({ clip: event.target.value, time: null });
    });
    byId("time").addEventListener("input", event => this.#seek(+event.target.value, "scrub"));
  }

  get isPlaying() {
    return this.#start !== null;
  }

  get #clip() {
    const chosen = /^\d+$/.test(state.get("clip")) && this.#clips[state.get("clip")];
    return chosen || this.#clips.find(clip => clip.name === this.#shot?.clip);
  }

  /** Returns the time that the clip has reached while it plays. */
  get time() {
    const { seconds = 0, looping = true } = this.#clip ?? {};
    const elapsed = (performance.now() - this.#start) / 1000;
    return +Math.min(seconds, elapsed % (seconds + (looping ? 0 : REST_SECONDS)) || 0).toFixed(3);
  }

  toggle() {
    if (this.isPlaying) return this.pause();
    if (!this.#clip?.seconds) return;
    this.#start = performance.now() - 1000 * this.#shot.time;
    byId("play").textContent = "Pause";
    this.#onPlay();
  }

  pause() {
    if (this.isPlaying) this.#seek(this.#shot.time);
  }

  step(frames) {
    if (this.#clip) this.#seek(+(state.get("time") ?? this.#shot.time) + frames * STEP_SECONDS, "step");
  }

  stop() {
    this.#start = null;
    byId("play").textContent = "Play";
  }

  #seek(time, gesture) {
    this.stop();
    state.change({ time: +Math.max(0, Math.min(this.#clip?.seconds ?? 0, time)).toFixed(3) }, gesture);
    this.#onPlay();
  }

  setClips(clips) {
    this.#clips = clips;
    // A name is easier to read in a command, but only a number tells two clips of one name apart.
    const isPlain = (name, index) => /^[A-Za-z][\w -]*$/.test(name) && clips.findIndex(clip => clip.name === name) === index;
    const options = clips.map(({ name }, index) => new Option(name || `Clip ${index}`, isPlain(name, index) ? name : index));
    byId("clip").replaceChildren(...options, make("option", { value: "none" }, "Rest pose"));
    this.follow(this.#shot);
  }

  /** Shows the clip and time of a frame. */
  follow(shot) {
    this.#shot = shot;
    const seconds = this.#clip?.seconds ?? 0;
    const time = Math.min(seconds, this.isPlaying ? shot.time : +(state.get("time") ?? shot?.time ?? 0));
    byId("clip").selectedIndex = this.#clip ? this.#clips.indexOf(this.#clip) : this.#clips.length;
    byId("clip").disabled = !this.#clips.length;
    byId("play").disabled = !seconds && !this.isPlaying;
    Object.assign(byId("time"), { max: seconds, value: time, disabled: !seconds });
    byId("seconds").textContent = `${time.toFixed(2)} of ${seconds.toFixed(2)} s`;
  }
}
