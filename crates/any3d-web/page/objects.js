// The list of objects. Each has the controls for the keys of its style.

/** So many of the first objects start with their controls open. */
const OPEN_OBJECTS = 3;
const MODES = [["volume", "Volume"], ["surface", "Iso-surface"]];
const WIDTHS = { ends: [1, 24], limits: [1, 64], isLogarithmic: true };

/** The colour map, and the values at its ends. An empty box goes back to those that were found. */
function rangeEditor(change) {
  const ramp = element("div", { className: "ramp" });
  const boxes = ["Lowest value", "Highest value"].map((ariaLabel) =>
    element("input", { type: "number", step: "any", ariaLabel, onchange: give }),
  );
  function give() {
    const ends = boxes.map((box) => box.valueAsNumber);
    change(ends.every(Number.isFinite) ? ends : null);
  }
  function show(range, colors) {
    ramp.style.background = `linear-gradient(90deg, ${colors})`;
    const digits = range ? clamp(3 + Math.log10(Math.abs(range[0] / (range[1] - range[0]))), 3, 15) || 3 : 0;
    boxes.forEach((box, end) => box === document.activeElement || (box.value = range ? rounded(range[end], digits) : ""));
  }
  return { node: element("div", { className: "row legend" }, boxes[0], ramp, boxes[1]), show };
}

function controlsFor({ style, field, colorings }, maps, change) {
  const sets = (key) => (value) => change({ [key]: value });
  const capital = (name) => name[0].toUpperCase() + name.slice(1);
  const makers = {
    mode: () => menu("Show as", MODES, sets("mode")),
    level: () => slider("Iso level", { ends: field.range, limits: [-Infinity, Infinity] }, sets("level")),
    transfer: () => transferEditor(sets("transfer")),
    pointSize: () => slider("Point size", WIDTHS, sets("pointSize")),
    lineWidth: () => slider("Line width", WIDTHS, sets("lineWidth")),
    coloring: () => menu("Colour by", colorings, sets("coloring")),
    color: () => swatch("Colour", sets("color")),
    map: () => menu("Colour map", Object.keys(maps).map((name) => [name, capital(name)]), sets("map")),
    range: () => rangeEditor(sets("range")),
    lit: () => toggle("Lighting", sets("lit")),
  };
  return Object.entries(makers).flatMap(([key, make]) => (key in style ? [[key, make()]] : []));
}

/** Whether a key has any effect beside the others. */
function matters(key, { mode, coloring }) {
  if (key === "level") return mode === "surface";
  if (key === "transfer") return mode === "volume";
  if (key === "color") return mode === "surface" || coloring === "uniform";
  if (key === "map" || key === "range") return coloring === "height" || coloring.startsWith("@");
  return true;
}

class Card {
  #name = element("b");
  #detail = element("small");
  #open = element("button", { className: "open" }, icon("open"), element("span", {}, this.#name, this.#detail));
  #eye = element("button", { className: "eye", title: "Show or hide" });
  #rows = element("div", { className: "rows" });
  #controls = [];
  #layout = null;
  node = element("li", {}, element("div", { className: "heading" }, this.#open, this.#eye), this.#rows);

  constructor(isOpen, send) {
    this.isOpen = isOpen;
    this.change = (style) => {
      send(style);
      this.show({ ...this.object, style: { ...this.object.style, ...style } }, this.maps);
    };
    this.#eye.onclick = () => this.change({ visible: !this.object.style.visible });
    this.#open.onclick = () => {
      this.isOpen = !this.isOpen;
      this.show(this.object, this.maps);
    };
  }

  show(object, maps) {
    const { name, detail, style, field, colorings } = object;
    const layout = JSON.stringify([Object.keys(style), colorings]);
    if (layout !== this.#layout) {
      [this.#layout, this.#controls] = [layout, controlsFor(object, maps, this.change)];
      this.#rows.replaceChildren(...this.#controls.map(([, control]) => control.node));
    }
    if (style.visible !== this.object?.style.visible) this.#eye.replaceChildren(icon(style.visible ? "shown" : "hidden"));
    [this.object, this.maps] = [object, maps];
    this.#name.textContent = this.#open.title = name;
    this.#detail.textContent = detail || "Empty";
    Object.assign(this.#eye, { ariaLabel: `Show ${name}`, ariaPressed: style.visible });
    this.#open.disabled = this.#controls.length === 0;
    this.#rows.hidden = this.#open.disabled || !this.isOpen;
    this.#open.ariaExpanded = !this.#rows.hidden;
    this.node.classList.toggle("is-hidden", !style.visible);
    const context = { level: field?.range, transfer: field, range: maps[style.map] };
    for (const [key, control] of this.#controls) {
      control.node.hidden = !matters(key, style);
      if (!control.node.hidden) control.show(style[key], context[key]);
    }
  }
}

const cards = new Map();

function showObjects({ objects, maps }, frames) {
  const ids = new Set(objects.map(({ id }) => id));
  for (const [id, card] of cards) {
    if (!ids.has(id) && cards.delete(id)) card.node.remove();
  }
  for (const object of objects) {
    if (!cards.has(object.id)) {
      cards.set(object.id, new Card(cards.size < OPEN_OBJECTS, (style) => frames.change(object.id, style)));
      byId("objects").append(cards.get(object.id).node);
    }
    cards.get(object.id).show(object, maps);
  }
}
