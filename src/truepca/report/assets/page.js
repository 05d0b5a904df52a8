"use strict";
const REACH = 18; // how near, in pixels, the pointer must come to a point
const data = JSON.parse(document.getElementById("data").textContent);
const tooltip = document.getElementById("tooltip");
const ring = document.getElementById("ring");

// Where a value lies along an axis, as a share of the figure.
function position(axis, value) {
  const scaled = axis.root ? Math.sqrt(value) : value;
  return axis.start + ((scaled - axis.low) / (axis.high - axis.low)) * axis.length;
}

function nearest(plot, box, event) {
  const columns = data.tables[plot.table].columns;
  const xs = columns[plot.x.column], ys = columns[plot.y.column];
  let best = null;
  for (let row = 0; row < xs.length; row++) {
    if (xs[row] === null || ys[row] === null) continue;
    const x = box.left + position(plot.x, xs[row]) * box.width;
    const y = box.bottom - position(plot.y, ys[row]) * box.height;
    const distance = Math.hypot(x - event.clientX, y - event.clientY);
    if (distance < (best ? best.distance : REACH)) best = { row, x, y, distance };
  }
  return best;
}

// Names go in as text nodes, so none is ever read as markup.
function line(tag, text) {
  const element = document.createElement(tag);
  element.textContent = text;
  return element;
}

function describe(plot, row) {
  const table = data.tables[plot.table];
  const lines = [line("strong", table.names[row])];
  if (table.groups) lines.push(line("span", table.group_names[table.groups[row]]));
  for (const axis of [plot.x, plot.y]) {
    if (axis.title) lines.push(line("small", `${axis.title} = ${table.columns[axis.column][row]}`));
  }
  tooltip.replaceChildren(...lines);
}

function hide() {
  tooltip.hidden = ring.hidden = true;
}

function point(event) {
  const figure = event.target.closest("svg")?.closest("[data-plot]");
  const plot = figure && data.plots[figure.dataset.plot];
  const hit = plot && nearest(plot, figure.querySelector("svg").getBoundingClientRect(), event);
  if (!hit) return hide();
  describe(plot, hit.row);
  tooltip.hidden = ring.hidden = false;
  const room = document.documentElement.clientWidth - tooltip.offsetWidth - 6;
  const above = hit.y - tooltip.offsetHeight - 14;
  tooltip.style.left = `${Math.max(6, Math.min(hit.x - tooltip.offsetWidth / 2, room))}px`;
  tooltip.style.top = `${above > 0 ? above : hit.y + 14}px`;
  ring.style.left = `${hit.x}px`;
  ring.style.top = `${hit.y}px`;
}

function showPlane(key) {
  for (const plane of document.querySelectorAll("[data-plane]")) {
    plane.hidden = plane.dataset.plane !== key;
  }
  hide();
}

document.addEventListener("pointermove", point);
document.addEventListener("pointerdown", point);
document.addEventListener("scroll", hide);

const chooser = document.getElementById("pair");
if (chooser) {
  chooser.parentElement.hidden = false;
  chooser.addEventListener("change", () => showPlane(chooser.value));
}
