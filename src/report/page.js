"use strict";
// Names come from files, so they enter the page as text only.
const $ = (selector) => document.querySelector(selector);
const data = JSON.parse($("#data").textContent);
const provenance = data.inputs[0].receipt.provenance;
const reference = provenance.reference || {};
const referenceName = reference.label || reference.path;
const inputs = data.inputs.map((input, i) => {
  const facts = input.receipt.provenance.distorted || {};
  return { ...input, facts, name: facts.label || facts.path || `input ${i}`, colour: `var(--c${i % 8})`,
           dashes: ["none", "7 4", "2 4", "9 4 2 4"][(i >> 3) % 4] };
});
let metric = 0;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const key = (input) => html("span", { class: "key", style: `background:${input.colour}` });

const decimals = (shown) => (inputs.some((input) => Math.abs(input.series[shown].max) > 2) ? 2 : 4);
const score = (value, shown = metric) => (value == null ? "–" : value.toFixed(decimals(shown)));
const size = (facts) => (facts.width ? `${facts.width}×${facts.height}` : "–");
function scaled(value, unit) {
  if (!value) return "–";
  const power = Math.max(0, Math.min(3, Math.floor(Math.log10(value) / 3)));
  return `${+(value / 1000 ** power).toPrecision(3)} ${["", "k", "M", "G"][power]}${unit}`;
}
function frameLabel(frame) {
  if (!reference.frame_rate) return `Frame ${frame}`;
  const centiseconds = Math.round((100 * frame) / reference.frame_rate);
  const seconds = ((centiseconds % 6000) / 100).toFixed(2).padStart(5, "0");
  return `Frame ${frame} (${Math.floor(centiseconds / 6000)}:${seconds})`;
}
const valueAt = (series, frame) => series.values[(frame - series.first) / series.step];

// ---- Axes ----

function linearAxis(low, high, count, whole) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(power * [1, 2, 5, 10].find((f) => f * power >= rough), whole ? 1 : 0);
  const ticks = [];
  for (let i = Math.ceil(low / step); i * step <= high; i++) ticks.push(+(i * step).toPrecision(10));
  return { low, high, ticks, label: String, warp: (v) => v };
}

function scoreAxis(values) {
  const known = values.filter((value) => value != null);
  const [low, high] = known.length ? [Math.min(...known), Math.max(...known)] : [0, 1];
  const margin = high - low > 1e-6 ? (high - low) * 0.06 : 1;
  return linearAxis(low - margin, high + margin, 6);
}

function rateAxis(rates, room) {
  const [low, high] = [Math.min(...rates) / 1.5, Math.max(...rates) * 1.5];
  let ticks = [];
  for (let power = 1; power < high; power *= 10)
    ticks.push(...[1, 2, 5].map((f) => f * power).filter((v) => v >= low && v <= high));
  ticks = ticks.filter((_, i) => i % Math.ceil(ticks.length / room) === 0);
  return { low, high, ticks, label: (v) => scaled(v, "b/s"), warp: Math.log };
}

// Draws the grid into `box`, and returns the way from values to pixels.
function plot(box, across, up, title) {
  const [width, height] = [box.clientWidth, box.clientHeight];
  const area = { left: 16 + 7 * Math.max(2, ...up.ticks.map((v) => String(v).length)),
                 right: width - 20, top: 8, bottom: height - 38 };
  const place = (axis, from, to) => (v) =>
    from + ((to - from) * (axis.warp(v) - axis.warp(axis.low))) / (axis.warp(axis.high) - axis.warp(axis.low));
  const [x, y] = [place(across, area.left, area.right), place(up, area.bottom, area.top)];
  const root = svg("svg", { width, height, role: "img", "aria-label": title });
  for (const v of up.ticks)
    root.append(svg("line", { class: "grid", x1: area.left, x2: area.right, y1: y(v), y2: y(v) }),
                svg("text", { x: area.left - 8, y: y(v) + 4, "text-anchor": "end" }, up.label(v)));
  for (const v of across.ticks)
    root.append(svg("text", { x: x(v), y: area.bottom + 17, "text-anchor": "middle" }, across.label(v)));
  root.append(svg("text", { x: (area.left + area.right) / 2, y: height - 3, "text-anchor": "middle" }, title));
  const marks = svg("g", {});
  const tip = html("div", { class: "tip", role: "status", hidden: "" });
  box.replaceChildren(root, tip);
  box.onblur = box.onpointerleave = (event) => {
    if (event.pointerType === "touch") return;
    tip.hidden = true;
    marks.replaceChildren();
  };
  const show = (at, shapes, lines) => {
    root.append(marks);
    marks.replaceChildren(...shapes);
    tip.replaceChildren(...lines.map((line) => html("div", {}, ...line)));
    tip.hidden = false;
    const left = at > width / 2 ? at - 12 - tip.offsetWidth : at + 12;
    tip.style.left = `${Math.max(0, Math.min(left, width - tip.offsetWidth))}px`;
  };
  const follow = (handler) => {
    box.onpointermove = box.onpointerdown = (event) => {
      const edge = box.getBoundingClientRect();
      handler(event.clientX - edge.left, event.clientY - edge.top);
    };
  };
  return { root, area, x, y, show, follow };
}

// ---- Charts ----

// Keeps the lowest and highest value of each pixel column, so that no dip is lost.
function trace(series, x, y) {
  let path = "";
  let command = "M";
  let column = [];
  const flush = () => {
    if (!column.length) return;
    const low = column.reduce((a, b) => (b[1] < a[1] ? b : a));
    const high = column.reduce((a, b) => (b[1] > a[1] ? b : a));
    for (const [px, py] of column.filter((point) => point === low || point === high)) {
      path += `${command}${px.toFixed(1)} ${py.toFixed(1)}${command === "M" ? "h0" : ""}`;
      command = "L";
    }
    column = [];
  };
  series.values.forEach((value, i) => {
    const px = x(series.first + i * series.step);
    if (value == null || (column.length && Math.floor(px) !== Math.floor(column[0][0]))) flush();
    if (value == null) command = "M";
    else column.push([px, y(value)]);
  });
  flush();
  return path;
}

function drawTime() {
  const box = $("#time");
  const all = inputs.map((input) => input.series[metric]);
  const step = all[0].step;
  const first = Math.min(...all.map((series) => series.first));
  const last = Math.max(first, ...all.map((series) => series.first + (series.values.length - 1) * step));
  const across = linearAxis(first - (last === first), last + (last === first), box.clientWidth / 70, true);
  const chart = plot(box, across, scoreAxis(all.flatMap((series) => [series.min, series.max])), "frame");
  const { area, x, y } = chart;
  inputs.forEach((input, i) =>
    chart.root.append(svg("path", { class: "trace", d: trace(all[i], x, y), "stroke-dasharray": input.dashes,
                                    style: `stroke:${input.colour};${last === first ? "stroke-width:9" : ""}` })));
  let frame = first;
  const point = (wanted) => {
    frame = Math.max(first, Math.min(last, Math.round(wanted / step) * step));
    const there = inputs.map((input, i) => [input, valueAt(all[i], frame)]).filter(([, v]) => v != null);
    there.sort((a, b) => b[1] - a[1]);
    chart.show(x(frame),
      [svg("line", { class: "cursor", x1: x(frame), x2: x(frame), y1: area.top, y2: area.bottom }),
       ...there.map(([input, v]) => svg("circle", { cx: x(frame), cy: y(v), r: 4.5, style: `fill:${input.colour}` }))],
      [[frameLabel(frame)], ...there.map(([input, v]) => [key(input), html("b", {}, score(v)), ` ${input.name}`])]);
  };
  chart.follow((px) => point(across.low + ((px - area.left) / (area.right - area.left)) * (across.high - across.low)));
  box.onkeydown = (event) => {
    const move = { ArrowLeft: -step, ArrowRight: step }[event.key];
    if (move) point(frame + move);
  };
}

const rated = () => inputs.filter((input) => input.facts.bit_rate && input.series[metric].mean != null);

function drawRates() {
  const box = $("#rate");
  const shown = rated().sort((a, b) => a.facts.bit_rate - b.facts.bit_rate);
  const mean = (input) => input.series[metric].mean;
  const chart = plot(box, rateAxis(shown.map((input) => input.facts.bit_rate), box.clientWidth / 95),
                     scoreAxis(shown.map(mean)), "bit rate");
  const points = shown.map((input) => ({ input, cx: chart.x(input.facts.bit_rate), cy: chart.y(mean(input)) }));
  const dot = ({ input, cx, cy }, r) => svg("circle", { cx, cy, r, style: `fill:${input.colour}` });
  chart.root.append(svg("polyline", { class: "hull", points: points.map((p) => `${p.cx},${p.cy}`).join(" ") }),
                    ...points.map((p) => dot(p, 6.5)));
  chart.follow((px, py) => {
    const away = (p) => Math.hypot(p.cx - px, p.cy - py);
    const near = points.reduce((a, b) => (away(b) < away(a) ? b : a));
    chart.show(near.cx, [dot(near, 9)], [[key(near.input), near.input.name],
      [html("b", {}, score(mean(near.input))), ` at ${scaled(near.input.facts.bit_rate, "b/s")}`]]);
  });
}

// ---- Text and pictures ----

function drawTable() {
  const figures = { mean: "Mean", perc5: "5th pct", perc1: "1st pct", min: "Min", median: "Median",
                    harmonic_mean: "Harmonic mean", max: "Max" };
  const row = (tag, cells) => html("tr", {}, ...cells.map((cell) => html(tag, {}, ...[cell].flat())));
  $("#pooled").replaceChildren(
    row("th", ["File", ...Object.values(figures), "Size", "Bit rate", "File size"]),
    ...inputs.map((input) => row("td", [[key(input), input.name],
      ...Object.keys(figures).map((method) => score(input.series[metric][method])),
      size(input.facts), scaled(input.facts.bit_rate, "b/s"), scaled(input.facts.bytes, "B")])));
}

function drawRemarks(kind, first = []) {
  const all = [...first, ...inputs.flatMap((input) => input.receipt[kind])];
  const found = new Map(all.map(({ code, message }) => [message, code]));
  $(`#${kind}`).hidden = !found.size;
  for (const [message, code] of found) $(`#${kind} ul`).append(html("li", {}, html("b", {}, code), `: ${message}.`));
}

function interruption() {
  const mark = (message) => [{ code: "incomplete", message }];
  if (inputs.some((input) => input.receipt.incomplete)) return mark("The run was interrupted, so it covers only some frames");
  return data.incomplete ? mark("The run was interrupted while its pictures were read; the scores are whole") : [];
}

function drawStills() {
  let row;
  for (const still of data.stills) {
    const input = inputs[still.input];
    if (!still.crop) {
      row = html("div", { class: "stills" });
      $("#worst").append(html("h3", {}, key(input), `${input.name} · ${frameLabel(still.frame)} · ${data.metrics[0]} `,
                              html("b", {}, score(valueAt(input.series[0], still.frame), 0))), row);
    }
    const figures = still.images.map((src, side) => {
      const caption = ["Reference", "Distorted"][side] + (still.crop ? `, detail at ${still.left}, ${still.top}` : "");
      return html("figure", {}, html("img", { src, alt: caption }), html("figcaption", {}, caption));
    });
    row.append(html("div", { class: still.crop ? "pair detail" : "pair" }, ...figures));
  }
  $("#worst").hidden = !reference.path;
  if (data.stills.some((still) => !still.images.length))
    $("#worst").append(html("p", { class: "muted" },
      `Pictures are missing: ${data.still_error || "only files can be read a second time, not pipes"}.`));
}

function drawFooter() {
  const lines = inputs.flatMap((input) => (input.receipt.provenance.conversions || []).map((step) =>
    `${step.input === "reference" ? referenceName : input.name}: ${step.kind.replace("_", " ")}` +
    (step.from ? ` from ${step.from} to ${step.to}` : "") + (step.method ? ` (${step.method})` : "")));
  const models = new Set(inputs.flatMap((input) =>
    input.receipt.provenance.models.map((model) => `${model.name} is ${model.version || model.path}`)));
  lines.push([`vmafx ${provenance.version} on ${provenance.device || "the CPU"}`, ...models].join("; "));
  $("footer").append(...[...new Set(lines)].map((line) => html("p", {}, line)));
}

function draw() {
  if (!data.metrics.length) return;
  $("#rates").hidden = !rated().length;
  drawTable();
  drawTime();
  if (rated().length) drawRates();
}

if (reference.path) {
  document.title += `: ${referenceName}`;
  $("#subtitle").append(`Reference: ${referenceName} · ${size(reference)} · ${reference.depth} bits` +
                        (reference.frame_rate ? ` · ${+reference.frame_rate.toFixed(3)} frames/s` : "") +
                        (provenance.display ? ` · display: ${provenance.display.name}` : ""));
}
$("#metric").append(...data.metrics.map((name) => html("option", {}, name)));
$("#metric").onchange = (event) => {
  metric = event.target.selectedIndex;
  draw();
};
drawRemarks("warnings", interruption());
drawRemarks("notes");
drawStills();
drawFooter();
draw();
addEventListener("resize", draw);
