// Turns the user's movements into shot options.
//
// Orbiting and zooming keep the camera fitted, so that the options suit other models too. Panning and walking need
// an exact camera.

import * as state from "./state.js";

const NO_DIRECTION = { view: null, yaw: null, pitch: null, zoom: null, margin: null };
const NO_EXACT_CAMERA = { eye: null, target: null, up: null };
const MAX_PITCH = 89;
const METRES_PER_STEP_ON_A_ROUTE = 10;
/** How far a camera inside a model looks ahead, which sets the length of a step and of a pan. */
const REACH = { route: 25, building: 10 };
/** The views that an exact camera cannot stand in for. */
const FIXED_VIEWS = ["cab", "game"];

const plus = (a, b) => a.map((value, axis) => value + b[axis]);
const times = (a, factor) => a.map(value => value * factor);
const minus = (a, b) => plus(a, times(b, -1));
const dot = (a, b) => a.reduce((sum, value, axis) => sum + value * b[axis], 0);
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const length = a => Math.hypot(...a);
const unit = a => times(a, 1 / (length(a) || 1));
const clamp = (value, limit) => Math.max(-limit, Math.min(limit, value));
const radians = degrees => degrees * Math.PI / 180;
const rounded = (value, digits) => +value.toPrecision(digits);
const point = a => a.map(value => rounded(value, 7)).join();
const parsePoint = text => text?.split(",").map(Number);

export class Camera {
  #frame;
  #route;

  /** Starts from the state. The last `frame` drawn and the model's `details` tell what the state leaves open. */
  constructor(frame, details) {
    const { shot, controls } = frame;
    this.#frame = frame;
    this.#route = details.route;
    this.isExact = state.get("eye") !== null;
    this.eye = parsePoint(state.get("eye")) ?? shot.eye;
    this.target = (this.isExact && parsePoint(state.get("target"))) || shot.target;
    if (controls.isInside && !this.isExact) {
      const reach = details.route ? REACH.route : REACH.building;
      this.target = plus(this.eye, times(this.#forward, reach));
    }
    this.ortho = shot.ortho && (this.isExact && +state.get("ortho") || shot.ortho);
    this.yaw = +(state.get("yaw") ?? controls.yaw);
    this.pitch = +(state.get("pitch") ?? controls.pitch);
  }

  static reset = () => ({ ...NO_DIRECTION, ...NO_EXACT_CAMERA, fov: null, ortho: null, set: state.withSettings("bve.position=", []) });

  get #forward() {
    return unit(minus(this.target, this.eye));
  }

  get #distance() {
    return length(minus(this.target, this.eye));
  }

  get #right() {
    const { shot, worldUp } = this.#frame;
    const isVertical = Math.abs(dot(this.#forward, worldUp)) > 0.99999;
    return times(unit(cross(this.#forward, isVertical ? shot.up : worldUp)), shot.handedness === "left" ? -1 : 1);
  }

  get #up() {
    return times(cross(this.#right, this.#forward), this.#frame.shot.handedness === "left" ? -1 : 1);
  }

  #exact(eye, target, ortho = this.ortho) {
    const lens = ortho ? { ortho: rounded(ortho, 5), fov: null } : { fov: rounded(this.#frame.shot.fov, 4), ortho: null };
    if (FIXED_VIEWS.includes(state.get("view"))) return {};
    return { ...NO_DIRECTION, eye: point(eye), target: point(target), up: null, ...lens };
  }

  /** Returns an exact camera with room for the model to move in. A fitted one would follow every pose. */
  pinned() {
    const ROOM = 1.2;
    if (!this.#frame.controls.isFitted || this.isExact) return {};
    return this.#exact(minus(this.target, times(this.#forward, ROOM * this.#distance)), this.target, this.ortho * ROOM);
  }

  /** Turns the view to the right and down, in degrees: round its target, or on the spot when walking. */
  turn(right, down, isWalking) {
    const { controls, worldUp } = this.#frame;
    // A portrait camera takes no angles, so it is turned as an exact one.
    const takesAngles = (isWalking ? controls.isInside : controls.isFitted) || FIXED_VIEWS.includes(state.get("view"));
    if (takesAngles && !this.isExact) {
      const yaw = +(((this.yaw - right) % 360 + 540) % 360 - 180).toFixed(1);
      if (state.get("view") === "game") return { yaw };
      return { ...NO_EXACT_CAMERA, yaw, pitch: +clamp(this.pitch + down, MAX_PITCH).toFixed(1) };
    }
    const rightward = this.#right;
    const level = unit(cross(worldUp, times(rightward, this.#frame.shot.handedness === "left" ? -1 : 1)));
    const pitch = clamp(Math.asin(clamp(dot(this.#forward, worldUp), 1)) - radians(down), radians(MAX_PITCH));
    const heading = plus(times(level, Math.cos(radians(right))), times(rightward, Math.sin(radians(right))));
    const sight = times(plus(times(heading, Math.cos(pitch)), times(worldUp, Math.sin(pitch))), this.#distance);
    return isWalking ? this.#exact(this.eye, plus(this.eye, sight)) : this.#exact(minus(this.target, sight), this.target);
  }

  /** Moves the picture to the right and down, in heights of the picture. */
  pan(right, down) {
    const height = 2 * (this.ortho || this.#distance * Math.tan(radians(this.#frame.shot.fov) / 2));
    return this.#moved(plus(times(this.#right, -right * height), times(this.#up, down * height)));
  }

  zoom(factor) {
    if (!this.isExact) return { zoom: rounded(Math.min(1000, Math.max(0.01, +(state.get("zoom") ?? 1) * factor)), 3) };
    if (this.ortho) return this.#exact(this.eye, this.target, this.ortho / factor);
    return this.#exact(minus(this.target, times(this.#forward, this.#distance / factor)), this.target);
  }

  /** Takes steps forward and to the right. The driver of a route keeps to its track. */
  walk(forward, right) {
    const route = this.#route;
    if (route && !this.isExact && this.#frame.controls.isInside && right === 0) {
      const from = +(state.setting("bve.position") ?? route.position);
      const position = Math.max(0, Math.min(route.length, from + forward * METRES_PER_STEP_ON_A_ROUTE));
      return { set: state.withSettings("bve.position=", [`bve.position=${+position.toFixed(1)}`]) };
    }
    const step = this.#distance / 10;
    return this.#moved(plus(times(this.#forward, forward * step), times(this.#right, right * step)));
  }

  #moved(offset) {
    return this.#exact(plus(this.eye, offset), plus(this.target, offset));
  }
}
