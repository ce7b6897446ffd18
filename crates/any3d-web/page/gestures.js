// Mouse, touch and keys.

const ORBIT_PER_HEIGHT = 1.5 * Math.PI;
const TAP = { milliseconds: 400, slack: 0.03 };
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const ZOOM_KEYS = { "+": 0.85, "=": 0.85, "-": 1 / 0.85, _: 1 / 0.85 };

/** `move` takes a function from the camera to the next, and `pivot` a place in the picture. */
function listenForGestures(canvas, move, pivot) {
  const pointers = new Map();
  let press = null;
  let tap = null;

  /** From the middle, to the right and upward, in heights of the picture. */
  function placeOf(event) {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    return [(event.clientX - left - width / 2) / height, (top + height / 2 - event.clientY) / height];
  }
  const isNear = (earlier, event) =>
    earlier &&
    event.timeStamp - earlier.time < TAP.milliseconds &&
    length(plus(earlier.place, placeOf(event), -1)) < TAP.slack;

  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, placeOf(event));
    const isPlain = pointers.size === 1 && event.button === 0;
    press = isPlain ? { place: placeOf(event), time: event.timeStamp } : null;
  };

  canvas.onpointermove = (event) => {
    const [from, to] = [pointers.get(event.pointerId), placeOf(event)];
    if (!from) return;
    const step = plus(from, to, -1);
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    pointers.set(event.pointerId, to);
    if (other) {
      const [before, after] = [from, to].map((place) => Math.max(length(plus(place, other, -1)), 0.01));
      move((camera) => zoomed(panned(camera, times(step, 0.5)), before / after, times(plus(to, other), 0.5)));
    } else if (event.buttons & 6 || event.shiftKey || event.ctrlKey) {
      move((camera) => panned(camera, step));
    } else {
      move((camera) => orbited(camera, ...times(step, ORBIT_PER_HEIGHT)));
    }
  };

  canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
  canvas.onpointerup = (event) => {
    pointers.delete(event.pointerId);
    const isTap = isNear(press, event);
    const isSecond = isTap && isNear(tap, event);
    tap = isTap && !isSecond ? { ...press, time: event.timeStamp } : null;
    if (isSecond) pivot(placeOf(event));
  };

  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onwheel = (event) => {
    event.preventDefault();
    // A touchpad's pinch comes as a wheel with Ctrl, in small steps.
    const pixels = event.deltaY * [1, 30, 400][event.deltaMode] * (event.ctrlKey ? 6 : 1);
    move((camera) => zoomed(camera, Math.exp(clamp(pixels, -400, 400) / 600), placeOf(event)));
  };

  canvas.onkeydown = (event) => {
    const [arrow, factor] = [ARROWS[event.key], ZOOM_KEYS[event.key]];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (arrow && event.shiftKey) move((camera) => panned(camera, times(arrow, -0.05)));
    else if (arrow) move((camera) => orbited(camera, ...times(arrow, -Math.PI / 24)));
    else if (factor) move((camera) => zoomed(camera, factor));
    else if (event.key === "Enter") pivot([0, 0]);
    else return;
    event.preventDefault();
  };
}
