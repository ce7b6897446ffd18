// A camera is { eye, target, up, fov }. Each move gives a new one.

const plus = (a, b, weight = 1) => a.map((part, axis) => part + weight * b[axis]);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const times = (vector, factor) => vector.map((part) => part * factor);
const length = (vector) => Math.hypot(...vector);
const unit = (vector) => times(vector, 1 / length(vector));
const arm = (camera) => plus(camera.eye, camera.target, -1);

/** Straight above the target, the camera's right would be lost. */
const MAX_ELEVATION = Math.PI / 2 - 0.002;

/** The picture's right and up, and the way to the eye. */
function axesOf(camera) {
  const back = unit(arm(camera));
  const right = unit([camera.up, [0, 1, 0], [1, 0, 0]].map((up) => cross(up, back)).find((it) => length(it) > 1e-9));
  return [right, cross(back, right), back];
}

/** Round the target by two angles: to the right, and upward. */
function orbited(camera, azimuth, rise) {
  const [right, , back] = axesOf(camera);
  const up = unit(camera.up);
  const elevation = clamp(Math.asin(clamp(dot(back, up), -1, 1)) + rise, -MAX_ELEVATION, MAX_ELEVATION);
  const level = plus(times(cross(right, up), Math.cos(azimuth)), right, Math.sin(azimuth));
  const way = plus(times(level, Math.cos(elevation)), up, Math.sin(elevation));
  return { ...camera, eye: plus(camera.target, way, length(arm(camera))) };
}

/** To the right and upward, in heights of the picture at the target's depth. */
function panned(camera, [across, upward]) {
  const [right, up] = axesOf(camera);
  const height = 2 * length(arm(camera)) * Math.tan((camera.fov * Math.PI) / 360);
  const shift = plus(times(right, across * height), up, upward * height);
  return { ...camera, eye: plus(camera.eye, shift), target: plus(camera.target, shift) };
}

/** Multiplies the distance by `factor`. What lies at `anchor`, in heights from the picture's middle, stays there. */
function zoomed(camera, factor, anchor = [0, 0]) {
  const distance = length(arm(camera)) * factor;
  if (distance < Math.max(1e-12, 1e-11 * length(camera.target)) || distance > 1e15) return camera;
  const { target } = panned(camera, times(anchor, 1 - factor));
  return { ...camera, target, eye: plus(target, arm(camera), factor) };
}

function between(from, to, share) {
  const mix = (key) => plus(from[key], plus(to[key], from[key], -1), share);
  return { ...to, eye: mix("eye"), target: mix("target") };
}

/** Turns the little tripod as the world is turned. */
function drawAxes(camera) {
  const [right, up, back] = axesOf(camera);
  for (const axis of [0, 1, 2].sort((a, b) => back[a] - back[b])) {
    const group = byId("axes").querySelector(`.${"xyz"[axis]}`);
    const [line, ...tip] = group.children;
    const [x, y] = [28 * right[axis], -28 * up[axis]];
    line.setAttribute("x2", x);
    line.setAttribute("y2", y);
    for (const part of tip) part.setAttribute("transform", `translate(${x} ${y})`);
    byId("axes").append(group);
  }
}
