// Reads the mouse, touch and keys on the picture.

const DEGREES_PER_HEIGHT = 240;
const DEGREES_PER_KEY = 7.5;
const HEIGHTS_PER_KEY = 0.04;
/** A press that moves no further than this, in pixels, is a click. */
const CLICK_PIXELS = 4;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STEPS = { w: [1, 0], s: [-1, 0], a: [0, -1], d: [0, 1] };

/** Calls the `turn`, `drag`, `pan`, `approach`, `walk` and `pick` of `actions`, and the functions in its `keys`. */
export function listen(canvas, actions) {
  listenToPointers(canvas, actions);
  canvas.addEventListener("contextmenu", event => event.preventDefault());
  canvas.addEventListener("wheel", event => {
    event.preventDefault();
    const notches = event.deltaY / (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 100 : 3);
    actions.approach(-notches);
  }, { passive: false });
  canvas.addEventListener("keydown", event => {
    const action = actionOfKey(event, actions);
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}

function actionOfKey({ key, shiftKey }, actions) {
  const arrow = ARROWS[key];
  const step = STEPS[key.toLowerCase()];
  if (arrow && shiftKey) return () => actions.pan(...arrow.map(sign => sign * HEIGHTS_PER_KEY));
  if (arrow) return () => actions.turn(...arrow.map(sign => sign * DEGREES_PER_KEY));
  if (step) return () => actions.walk(...step);
  if (key === "+" || key === "=") return () => actions.approach(1);
  if (key === "-") return () => actions.approach(-1);
  return actions.keys[key];
}

function listenToPointers(canvas, actions) {
  const pointers = new Map();
  let travel = 0;
  const spread = () => {
    const [a, b] = pointers.values();
    return Math.max(1, Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY));
  };
  canvas.addEventListener("pointerdown", event => {
    canvas.setPointerCapture(event.pointerId);
    travel = pointers.size ? Infinity : 0;
    pointers.set(event.pointerId, event);
  });
  canvas.addEventListener("pointermove", event => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    const pixels = [event.clientX - last.clientX, event.clientY - last.clientY];
    const heights = pixels.map(along => along / canvas.clientHeight / pointers.size);
    const spreadBefore = pointers.size > 1 && spread();
    pointers.set(event.pointerId, event);
    travel += Math.hypot(...pixels);
    if (travel <= CLICK_PIXELS) return;
    if (spreadBefore) {
      actions.pan(...heights);
      actions.approach(Math.log(spread() / spreadBefore) / Math.log(actions.zoomPerNotch));
    } else if (event.shiftKey || event.buttons > 1) {
      actions.pan(...heights);
    } else {
      actions.drag(...heights.map(along => along * DEGREES_PER_HEIGHT));
    }
  });
  canvas.addEventListener("pointerup", event => {
    if (pointers.delete(event.pointerId) && travel <= CLICK_PIXELS && event.button === 0) {
      actions.pick(event.offsetX / canvas.clientWidth, event.offsetY / canvas.clientHeight);
    }
  });
  canvas.addEventListener("pointercancel", event => pointers.delete(event.pointerId));
}
