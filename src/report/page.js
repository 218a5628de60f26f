"use strict";
// Names come from files, so they enter the page as text only.
const $ = (selector) => document.querySelector(selector);
const data = JSON.parse($("#data").textContent);
const provenance = data.inputs[0].receipt.provenance;
const reference = provenance.reference || {};
const referenceName = reference.label || reference.path;
const inputs = data.inputs.map((input, index) => {
  const facts = input.receipt.provenance.distorted || {};
  return { ...input, index, facts, name: facts.label || facts.path || `input ${index}` };
});
const MANY = inputs.length > 8;
const timed = inputs.every((input) => input.clock);
let metric = 0;
let focused = inputs[0];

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
const distinct = (values) => [...new Set(values)];
const answers = () => data.decisions[metric].answers;
const verdict = (input) => answers().inputs[input.index];
const lowerIsBetter = () => data.decisions[metric].lower_is_better;

// A ladder takes its colours from the groups, or else from the sizes. A few encodes get one each.
const DASHES = ["none", "7 4", "2 3", "9 3 2 3", "12 5"];
let groups, sizes;
const colour = (number) => `var(--c${number % 8})`;
const groupColour = (group) => (groups.length > 1 ? colour(groups.indexOf(group)) : "var(--muted)");
function chooseColours() {
  groups = distinct(inputs.map((input) => verdict(input).group));
  sizes = distinct([...inputs].sort((a, b) => b.facts.height - a.facts.height).map((input) => size(input.facts)));
  const byGroup = groups.length > 1 && inputs.length > 4;
  const bySize = MANY && sizes.length > 1;
  for (const input of inputs) {
    const [group, rank] = [verdict(input).group, sizes.indexOf(size(input.facts))];
    input.colour = byGroup ? groupColour(group) : colour(bySize ? rank : input.index);
    input.curveColour = !byGroup && bySize ? input.colour : groupColour(group);
    input.dashes = !byGroup && bySize ? "none" : DASHES[rank % DASHES.length];
    input.sharesColour = byGroup;
  }
}

// ---- Time. Without a clock for every input, frames stand in for seconds. ----

function along(knots, from, value) {
  let [low, high] = [0, knots.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (knots[middle][from] <= value) low = middle;
    else high = middle;
  }
  const [a, b, to] = [knots[low], knots[high], 1 - from];
  return a[to] + ((value - a[from]) * (b[to] - a[to])) / (b[from] - a[from] || 1);
}
const timeOf = (input, frame) => (timed ? along(input.clock, 0, frame) : frame);
const frameAt = (input, time) => (timed ? along(input.clock, 1, time) : time);

function clockText(seconds, digits) {
  const ticks = Math.round(seconds * 10 ** digits);
  const minutes = Math.floor(ticks / (60 * 10 ** digits));
  const rest = (ticks / 10 ** digits - 60 * minutes).toFixed(digits).padStart(digits ? 3 + digits : 2, "0");
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}`}:${rest}`;
}
const frameLabel = (input, frame) => `Frame ${frame}` + (timed ? ` (${clockText(timeOf(input, frame), 2)})` : "");

const cuts = inputs.flatMap((input) => input.cuts.map((frame) => timeOf(input, frame)));
const shotAt = (time) => cuts.filter((cut) => cut <= time + 1e-6).length;
const shotLabel = (time) => (cuts.length ? ` · shot ${shotAt(time) + 1} of ${cuts.length + 1}` : "");

// ---- Text ----

function drawTable() {
  const worst = lowerIsBetter() ? { perc95: "95th pct", perc99: "99th pct", max: "Max" }
                                : { perc5: "5th pct", perc1: "1st pct", min: "Min" };
  const figures = { mean: "Mean", ...worst, median: "Median", harmonic_mean: "Harmonic",
                    ...(lowerIsBetter() ? { min: "Min" } : { max: "Max" }) };
  const columns = [
    ["File", (input) => [key(input), input.name]],
    ...Object.entries(figures).map(([method, title]) => [title, (input) => score(input.series[metric][method])]),
    ["Size", (input) => size(input.facts)],
    ["Bit rate", (input) => scaled(input.facts.bit_rate, "b/s")],
    ["File size", (input) => scaled(input.facts.bytes, "B")],
    groups.length > 1 && ["Group", (input) => verdict(input).group],
    inputs.length > 2 && ["Hull", (input) => (verdict(input).hull ? "yes" : "")],
    verdict(focused).failures && ["Pass", (input) => (verdict(input).pass ? "yes" : html("span", { class: "fails" }, "no"))],
  ].filter(Boolean);
  const row = (tag, cells) => html("tr", {}, ...cells.map((cell) => html(tag, {}, ...[cell].flat())));
  $("#pooled").replaceChildren(row("th", columns.map(([title]) => title)), ...inputs.map((input) => {
    const line = row("td", columns.map(([, cell]) => cell(input)));
    line.classList.toggle("focus", input === focused);
    line.onclick = () => focusOn(input);
    return line;
  }));
}

function drawFailures() {
  const lines = inputs.flatMap((input) => (verdict(input).failures || []).map(({ message }) =>
    html("li", {}, html("b", {}, input.name), ` fails ${message}.`)));
  $("#failures").hidden = !lines.length;
  $("#failures ul").append(...lines);
}

function drawSavings() {
  const others = Object.entries(answers().groups).filter(([name]) => data.anchor && name !== data.anchor);
  $("#savings").replaceChildren(...others.map(([name, { bd_rate, reason }]) => {
    const opening = [key({ colour: groupColour(name) }), `BD-rate of ${name} against ${data.anchor}: `];
    if (bd_rate == null) return html("li", {}, ...opening, `none, since ${reason}`);
    const [low, high] = answers().common[name];
    return html("li", {}, ...opening, html("b", {}, `${bd_rate > 0 ? "+" : ""}${bd_rate.toFixed(2)}%`),
                html("span", { class: "muted" }, ` (${data.metrics[metric]} from ${score(low)} to ${score(high)})`));
  }));
}

function drawRemarks(kind, first = []) {
  const all = [...first, ...inputs.flatMap((input) => input.receipt[kind] || [])];
  const found = new Map(all.map(({ code, message }) => [message, code]));
  $(`#${kind}`).hidden = !found.size;
  for (const [message, code] of found) $(`#${kind} ul`).append(html("li", {}, html("b", {}, code), `: ${message}.`));
}

function interruption() {
  const mark = (message) => [{ code: "incomplete", message }];
  if (inputs.some((input) => input.receipt.incomplete)) return mark("The run was interrupted, so it covers only some frames");
  return data.incomplete ? mark("The run was interrupted while its pictures were read; the scores are whole") : [];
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

function focusOn(input) {
  focused = input;
  $("#focus").selectedIndex = input.index;
  draw();
}

function draw() {
  drawTable();
  drawSavings();
  drawRates();
  drawTime();
}

function start() {
  if (reference.path) {
    document.title += `: ${referenceName}`;
    $("#subtitle").append(`Reference: ${referenceName} · ${size(reference)} · ${reference.depth} bits` +
                          (reference.frame_rate ? ` · ${+reference.frame_rate.toFixed(3)} frames/s` : "") +
                          (provenance.display ? ` · display: ${provenance.display.name}` : ""));
  }
  drawRemarks("warnings", interruption());
  drawRemarks("notes");
  drawFooter();
  if (!data.metrics.length) return;
  $("#metric").append(...data.metrics.map((name, i) =>
    html("option", {}, name + (data.decisions[i].lower_is_better ? " (lower is better)" : ""))));
  $("#metric").onchange = (event) => {
    metric = event.target.selectedIndex;
    draw();
  };
  $("#focus").append(...inputs.map((input) => html("option", {}, input.name)));
  $("#focus").hidden = inputs.length === 1;
  $("#focus").onchange = (event) => focusOn(inputs[event.target.selectedIndex]);
  $("#pooled").classList.toggle("several", inputs.length > 1);
  chooseColours();
  drawFailures();
  drawMoments();
  wireZoom();
  draw();
  addEventListener("resize", draw);
}
