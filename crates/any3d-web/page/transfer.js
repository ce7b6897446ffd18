// The editor of a transfer function: stops of { value, opacity, color } over the histogram of a field.

const MAX_STOPS = 64;
const PALETTES = {
  Tissue: ["#d98161", "#edbc95", "#f6ead4", "#faf8f3"],
  Spectrum: ["#597ce7", "#59d3e1", "#eded95", "#f9b350", "#ed5945"],
  Ember: ["#4a1463", "#c2385a", "#f9901f", "#fcf6b0"],
  Ocean: ["#23348c", "#2890c4", "#8fdcc0", "#f6fbd9"],
  Grey: ["#606060", "#ffffff"],
};

function mixColors(from, to, share) {
  const channel = (at) => {
    const [a, b] = [from, to].map((color) => parseInt(color.slice(at, at + 2), 16));
    return Math.round(a + (b - a) * share).toString(16).padStart(2, "0");
  };
  return `#${[1, 3, 5].map(channel).join("")}`;
}

function paletteColor(colors, share) {
  const place = clamp(share, 0, 1) * (colors.length - 1);
  return mixColors(colors[Math.floor(place)], colors[Math.ceil(place)], place % 1);
}

/** The histogram on a scale of logarithms, since one value often fills most of a field, and the function over it. */
function drawPlot(canvas, histogram, points) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  const outline = (corners) => {
    const path = new Path2D();
    for (const [x, y] of corners) path.lineTo(x * width, (1 - y) * height);
    return path;
  };
  const area = (corners) => outline([[0, 0], ...corners, [1, 0]]);

  const peak = Math.log1p(Math.max(1, ...histogram)) * 1.08;
  const bar = (count, bin) => [bin, bin + 1].map((edge) => [edge / histogram.length, Math.log1p(count) / peak]);
  context.fillStyle = "#343a46";
  context.fill(area(histogram.flatMap(bar)));

  const curve = [[0, points[0].y], ...points.map(({ x, y }) => [x, y]), [1, points.at(-1).y]];
  context.fillStyle = context.createLinearGradient(0, 0, width, 0);
  for (const { x, color } of points) context.fillStyle.addColorStop(x, `${color}70`);
  context.fill(area(curve));
  Object.assign(context, { strokeStyle: "#e4e7ec", lineWidth: 1.5, lineJoin: "round" });
  context.stroke(outline(curve));
}

function transferEditor(change) {
  let [stops, range, histogram, chosen] = [[], [0, 1], [], 0];
  const canvas = element("canvas");
  const handles = element("div");
  const plot = element("div", { className: "plot", title: "Click to add a stop, and drag to move it" }, canvas, handles);
  const ramp = element("div", { className: "ramp" });
  const ends = element("div", { className: "ends" });
  const color = swatch("Stop colour", (color) => edit({ color }));
  const remove = element("button", { ariaLabel: "Remove the stop", title: "Remove the stop" }, icon("remove"));
  const palettes = [["", "Own"], ...Object.keys(PALETTES).map((name) => [name, name])];
  const palette = menu("Palette", palettes, (name) => name && paint(PALETTES[name]));
  color.node.append(remove);

  const shareOf = (value) => clamp((value - range[0]) / (range[1] - range[0]) || 0, 0, 1);
  const valueAt = (share) => range[0] + clamp(share, 0, 1) * (range[1] - range[0]);

  function draw() {
    if (stops.length === 0) return;
    const points = stops.map(({ value, opacity, color }) => ({ x: shareOf(value), y: opacity, color }));
    drawPlot(canvas, histogram, points);
    while (handles.children.length > stops.length) handles.lastChild.remove();
    while (handles.children.length < stops.length) handles.append(handle(handles.children.length));
    points.forEach(({ x, y, color }, index) => {
      const node = handles.children[index];
      Object.assign(node.style, { left: `${100 * x}%`, bottom: `${100 * y}%` });
      node.style.setProperty("--color", color);
      node.classList.toggle("chosen", index === chosen);
      node.ariaValueNow = 100 * x;
      node.ariaValueText = node.title = `${rounded(stops[index].value)}: ${Math.round(100 * y)}% opaque`;
    });
    ramp.style.background = `linear-gradient(90deg, ${points.map(({ x, color }) => `${color} ${100 * x}%`)})`;
    ends.replaceChildren(...[0, 0.5, 1].map((share) => element("span", {}, rounded(valueAt(share)))));
    color.show(stops[chosen].color);
    remove.disabled = stops.length <= 2;
  }

  function give(next) {
    stops = next;
    chosen = Math.min(chosen, stops.length - 1);
    draw();
    change(stops);
  }
  const edit = (parts) => give(stops.with(chosen, { ...stops[chosen], ...parts }));
  const removeChosen = () => stops.length > 2 && give(stops.toSpliced(chosen, 1));

  /** A stop does not pass its neighbours. */
  function moveChosen([x, y]) {
    const value = clamp(valueAt(x), stops[chosen - 1]?.value ?? -Infinity, stops[chosen + 1]?.value ?? Infinity);
    edit({ value, opacity: clamp(y, 0, 1) });
  }

  function add([x, y]) {
    const value = valueAt(x);
    chosen = stops.filter((stop) => stop.value <= value).length;
    const [low, high] = [stops[chosen - 1] ?? stops[0], stops[chosen] ?? stops.at(-1)];
    const color = mixColors(low.color, high.color, low === high ? 0 : (value - low.value) / (high.value - low.value));
    give(stops.toSpliced(chosen, 0, { value, opacity: clamp(y, 0, 1), color }));
  }

  function paint(colors) {
    const [first, last] = [stops[0].value, stops.at(-1).value];
    give(stops.map((stop) => ({ ...stop, color: paletteColor(colors, (stop.value - first) / (last - first) || 0) })));
  }

  function handle(index) {
    const node = element("div", { className: "stop", tabIndex: 0, role: "slider", ariaLabel: `Stop ${index + 1}` });
    node.onfocus = () => {
      chosen = index;
      draw();
    };
    node.onkeydown = (event) => {
      const [arrow, { value, opacity }] = [ARROWS[event.key], stops[chosen]];
      if (arrow) moveChosen([shareOf(value) + arrow[0] / 100, opacity + arrow[1] / 50]);
      else if (event.key === "Delete" || event.key === "Backspace") removeChosen();
      else if (event.key === "Insert" || event.key === "+") insertAfterChosen();
      else return;
      event.preventDefault();
      handles.children[chosen].focus();
    };
    return node;
  }

  function insertAfterChosen() {
    const [own, next = { ...own, value: range[1] }] = stops.slice(chosen);
    if (stops.length < MAX_STOPS) add([shareOf((own.value + next.value) / 2), (own.opacity + next.opacity) / 2]);
  }

  function placeOf(event) {
    const { left, bottom, width, height } = plot.getBoundingClientRect();
    return [(event.clientX - left) / width, (bottom - event.clientY) / height];
  }
  plot.onpointerdown = (event) => {
    const index = [...handles.children].indexOf(event.target);
    if (event.button !== 0 || (index < 0 && stops.length >= MAX_STOPS)) return;
    if (index < 0) add(placeOf(event));
    else chosen = index;
    event.preventDefault();
    handles.children[chosen].focus({ preventScroll: true, focusVisible: false });
    plot.setPointerCapture(event.pointerId);
  };
  plot.onpointermove = (event) => plot.hasPointerCapture(event.pointerId) && moveChosen(placeOf(event));
  remove.onclick = removeChosen;
  new ResizeObserver(draw).observe(canvas);

  function show(shown, field) {
    ({ range, histogram } = field);
    stops = shown.length > 0 ? shown : range.map((value) => ({ value, opacity: 0, color: "#ffffff" }));
    chosen = Math.min(chosen, stops.length - 1);
    draw();
  }
  const below = element("div", { className: "rows" }, color.node, palette.node);
  return { node: element("div", {}, plot, ramp, ends, below), show };
}
