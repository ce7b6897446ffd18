// Ties the parts together.

const GLIDE_MILLISECONDS = matchMedia("(prefers-reduced-motion)").matches ? 0 : 250;
const UPS = { "+X": [1, 0, 0], "−X": [-1, 0, 0], "+Y": [0, 1, 0], "−Y": [0, -1, 0], "+Z": [0, 0, 1], "−Z": [0, 0, -1] };
const BACKGROUNDS = { Light: ["#f7f8fa", "#c9ced6"], White: ["#ffffff", "#ffffff"], Black: ["#000000", "#000000"] };

const frames = new Frames(byId("view"), showStyles);
let latest = null;

function setCamera(camera) {
  frames.camera = camera;
  frames.redraw({ isMoving: true });
  drawAxes(camera);
  upMenu.show(nameAmong(UPS, unit(camera.up), upMenu, "Estimated"));
}

/** Any other move ends it. */
async function glideTo(goal) {
  const [from, start] = [frames.camera, performance.now()];
  for (let share = 0, own = from; share < 1 && frames.camera === own; await new Promise(requestAnimationFrame)) {
    share = GLIDE_MILLISECONDS ? Math.min((performance.now() - start) / GLIDE_MILLISECONDS, 1) : 1;
    setCamera((own = share < 1 ? between(from, goal, share * (2 - share)) : goal));
  }
}

/** An action that waits for the server, and keeps the picture marked as busy meanwhile. */
const action =
  (work) =>
  (...values) =>
    frames.camera && frames.whileBusy(() => work(...values));

const fit = action(async () => glideTo(await ask("fit", frames.view())));

const pivot = action(async (place) => {
  const target = await ask("pick", { ...frames.view(), place });
  if (target) await glideTo({ ...frames.camera, target });
});

const save = action(async () => {
  if (byId("save").disabled) return;
  byId("save").disabled = true;
  try {
    const href = URL.createObjectURL(await (await call("picture", frames.view())).blob());
    element("a", { href, download: `${latest.objects[0]?.name.replace(/\..*/, "") || "any3d"}.png` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } finally {
    byId("save").disabled = false;
  }
});

/** Keeps the angles from which the subject is seen, about the new axis. */
const turnUp = action(async (up) => {
  const { camera } = frames;
  const [from, to] = [unit(camera.up), unit(up)];
  const side = length(cross(from, to)) > 1e-6 ? unit(cross(from, to)) : axesOf(camera)[0];
  const [cos, sin, way] = [dot(from, to), length(cross(from, to)), arm(camera)];
  const turned = plus(plus(times(way, cos), cross(side, way), sin), side, (1 - cos) * dot(side, way));
  frames.change(undefined, { up });
  setCamera({ ...camera, up, eye: plus(camera.target, turned) });
});

/** The name of a value in a table. One that is not there joins it and its menu, under the spare name. */
function nameAmong(table, value, control, spare) {
  const known = Object.keys(table).find((name) => String(table[name]) === String(value));
  if (known) return known;
  if (!(spare in table)) control.node.querySelector("select").prepend(new Option(spare));
  table[spare] = value;
  return spare;
}

const named = (table) => Object.keys(table).map((name) => [name, name]);
const upMenu = menu("Up axis", named(UPS), (name) => turnUp(UPS[name]));
const backgroundMenu = menu("Background", named(BACKGROUNDS), (name) =>
  frames.change(undefined, { background: BACKGROUNDS[name] }),
);
const occlusion = toggle("Occlusion", (value) => frames.change(undefined, { occlusion: value }));
byId("settings").append(upMenu.node, backgroundMenu.node, occlusion.node);

function showPanel(isShown) {
  byId("panel").hidden = !isShown;
  byId("toggle").ariaExpanded = isShown;
}

function showStatus({ status, progress }) {
  const [text, bar] = byId("status").children;
  byId("status").hidden = !status;
  text.textContent = status;
  Object.assign(bar, { hidden: progress === null, value: progress ?? 0 });
}

function showStyles() {
  // An older state would pull a slider from under the hand.
  if (frames.hasUnsentChanges || latest.revision < frames.changed) return;
  showObjects(latest, frames);
  backgroundMenu.show(nameAmong(BACKGROUNDS, latest.look.background, backgroundMenu, "Default"));
  occlusion.show(latest.look.occlusion);
}

async function update(state, isNew) {
  latest = state;
  const title = state.title || state.objects.map(({ name }) => name).join(", ");
  document.title = title ? `${title} · any3d` : "any3d";
  byId("title").textContent = title;
  byId("device").textContent = state.device;
  byId("close").hidden = !state.closable;
  showStatus(state);
  showStyles();
  if (state.placing !== frames.placing) {
    const camera = state.camera ?? (await ask("fit", { size: frames.size() }));
    frames.placing = state.placing;
    setCamera(camera);
  }
  frames.catchUp(state.revision, isNew);
}

listenForGestures(byId("view"), (move) => frames.camera && setCamera(move(frames.camera)), pivot);
byId("fit").onclick = fit;
byId("save").onclick = save;
byId("toggle").onclick = () => showPanel(byId("panel").hidden);
byId("close").onclick = () => call("close", {}).catch(report);
document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select, [type=number]")) return;
  ({ f: fit, p: save })[event.key.toLowerCase()]?.();
};
showPanel(innerWidth > 700);
follow(update);
