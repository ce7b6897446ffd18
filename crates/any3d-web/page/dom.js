// Elements and controls. Text from the server only ever becomes text nodes and attributes' values.

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const rounded = (value, digits = 4) => Number(value.toPrecision(digits));

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  use.setAttribute("href", `#icon-${name}`);
  svg.append(use);
  return svg;
}

const row = (label, ...controls) => element("div", { className: "row" }, element("span", {}, label), ...controls);

// A control is a node, and a `show` that gives it a value. It calls `change` with what the user gives it.

/** A slider with a box, in which numbers past its ends can be typed, within `limits`. */
function slider(label, { ends, limits = ends, isLogarithmic = false }, change) {
  const [warp, unwarp] = isLogarithmic ? [Math.log, Math.exp] : [Number, Number];
  const range = element("input", { type: "range", min: 0, max: 500, ariaLabel: label });
  const box = element("input", { type: "number", step: "any", ariaLabel: `${label}, exactly` });
  let shown;
  function show(value, newEnds = ends) {
    [shown, ends] = [value, newEnds];
    const [low, high] = ends.map(warp);
    const share = clamp((warp(value) - low) / (high - low) || 0, 0, 1);
    range.value = share * range.max;
    range.ariaValueText = value;
    range.style.setProperty("--share", `${100 * share}%`);
    if (document.activeElement !== box) box.value = rounded(value, 6);
  }
  function give(value) {
    show(value);
    change(value);
  }
  range.oninput = () => {
    const [low, high] = ends.map(warp);
    const [value, next] = [0, 1].map((more) => unwarp(low + ((high - low) * (range.valueAsNumber + more)) / range.max));
    // As few digits as tell one step from the next.
    give(rounded(value, clamp(Math.ceil(Math.log10(Math.abs(value / (next - value)))) + 1 || 1, 1, 15)));
  };
  box.onchange = () => {
    if (Number.isFinite(box.valueAsNumber)) give(clamp(box.valueAsNumber, ...limits));
    box.value = shown;
  };
  return { node: row(label, range, box), show };
}

/** `options` are pairs of a value and its text. */
function menu(label, options, change) {
  const select = element("select", { ariaLabel: label, onchange: () => change(select.value) });
  select.append(...options.map(([value, text]) => new Option(text, value)));
  return { node: row(label, select), show: (value) => (select.value = value) };
}

function swatch(label, change) {
  const input = element("input", { type: "color", ariaLabel: label, oninput: () => change(input.value) });
  return { node: row(label, input), show: (value) => (input.value = value) };
}

function toggle(label, change) {
  const input = element("input", { type: "checkbox", role: "switch", ariaLabel: label });
  input.onchange = () => change(input.checked);
  return { node: row(label, input), show: (value) => (input.checked = value) };
}
