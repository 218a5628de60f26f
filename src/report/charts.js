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

function rateAxis(rates, room, unit) {
  const [low, high] = [Math.min(...rates) / 1.25, Math.max(...rates) * 1.25];
  let ticks = [];
  for (let power = 1; power < high; power *= 10)
    ticks.push(...[1, 2, 5].map((f) => f * power).filter((v) => v >= low && v <= high));
  if (ticks.length < 2) ticks = linearAxis(low, high, 4).ticks;
  ticks = ticks.filter((_, i) => i % Math.ceil(ticks.length / room) === 0);
  return { low, high, ticks, label: (v) => scaled(v, unit), warp: Math.log };
}

function timeAxis([low, high], room) {
  const rough = (high - low) / room;
  if (!timed) return linearAxis(low, high, room, true);
  const step = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800].find((s) => s >= rough) ||
               3600 * Math.ceil(rough / 3600);
  const ticks = [];
  for (let i = Math.max(0, Math.ceil(low / step)); i * step <= high; i++) ticks.push(i * step);
  return { low, high, ticks, label: (v) => clockText(v, step < 0.1 ? 2 : step < 1 ? 1 : 0), warp: (v) => v };
}

// Draws the grid into `box`, and returns the way from values to pixels.
function plot(box, across, up, title) {
  const [width, height] = [Math.max(box.clientWidth, 160), box.clientHeight];
  const area = { left: 58, right: width - 24, top: 8, bottom: height - (across.ticks.length ? 22 : 4) };
  const place = (axis, from, to) => {
    const [low, span] = [axis.warp(axis.low), axis.warp(axis.high) - axis.warp(axis.low)];
    return (v) => from + ((to - from) * (axis.warp(v) - low)) / span;
  };
  const [x, y] = [place(across, area.left, area.right), place(up, area.bottom, area.top)];
  const root = svg("svg", { width, height, role: "img", "aria-label": title });
  for (const v of up.ticks)
    root.append(svg("line", { class: "grid", x1: area.left, x2: area.right, y1: y(v), y2: y(v) }),
                svg("text", { x: area.left - 8, y: y(v) + 4, "text-anchor": "end" }, up.label(v)));
  for (const v of across.ticks)
    root.append(svg("text", { x: x(v), y: area.bottom + 17, "text-anchor": "middle" }, across.label(v)));
  // An inner picture clips what lies outside the axes.
  const inner = svg("svg", { x: area.left, width: area.right - area.left, height,
                             viewBox: `${area.left} 0 ${area.right - area.left} ${height}` });
  const marks = svg("g", {});
  const tip = html("div", { class: "tip", role: "status", hidden: "" });
  root.append(inner, marks);
  box.replaceChildren(root, tip);
  box.onblur = box.onpointerleave = (event) => {
    if (event.pointerType === "touch") return;
    tip.hidden = true;
    marks.replaceChildren();
  };
  const show = (at, shapes, lines) => {
    marks.replaceChildren(...shapes);
    tip.replaceChildren(...lines.map((line) => html("div", {}, ...line)));
    tip.hidden = !lines.length;
    const left = at > width / 2 ? at - 12 - tip.offsetWidth : at + 12;
    tip.style.left = `${Math.max(0, Math.min(left, width - tip.offsetWidth))}px`;
  };
  const spot = (event) => {
    const edge = box.getBoundingClientRect();
    const [px, py] = [event.clientX - edge.left, event.clientY - edge.top];
    const share = Math.max(0, Math.min(1, (px - area.left) / (area.right - area.left)));
    return { px, py, value: across.low + share * (across.high - across.low) };
  };
  return { inner, area, x, y, show, spot };
}

const nearest = (items, away) => items.reduce((a, b) => (away(b) < away(a) ? b : a));

// ---- Quality against bit rate ----

function swatch(text, attributes) {
  return html("span", {}, svg("svg", { width: 28, height: 10 }, svg("path", { d: "M4 5H28", ...attributes })), text);
}

function drawRates() {
  const box = $("#rate");
  const field = inputs.every((input) => input.facts.bit_rate) || !inputs.every((input) => input.facts.bytes) ? "bit_rate" : "bytes";
  const [cost, unit] = [(input) => input.facts[field], field === "bytes" ? "B" : "b/s"];
  const mean = (input) => input.series[metric].mean;
  const shown = inputs.filter((input) => cost(input) && mean(input) != null).sort((a, b) => cost(a) - cost(b));
  $("#rates").hidden = shown.length < 2;
  if (shown.length < 2) return;
  $("#rates h2").textContent = `${data.metrics[metric]} against ${field === "bytes" ? "file size" : "bit rate"}`;
  const chart = plot(box, rateAxis(shown.map(cost), box.clientWidth / 95, unit), scoreAxis(shown.map(mean)), $("#rates h2").textContent);
  const at = (input) => ({ cx: chart.x(cost(input)), cy: chart.y(mean(input)) });
  const legend = [];
  const join = (members, text, attributes) => {
    if (members.length < 2) return;
    chart.inner.append(svg("polyline", { points: members.map(at).map((p) => `${p.cx},${p.cy}`).join(" "), ...attributes }));
    legend.push(swatch(text, attributes));
  };
  for (const group of groups) {
    const members = shown.filter((input) => verdict(input).group === group);
    const prefix = groups.length > 1 ? `${group} ` : "";
    join(members.filter((input) => verdict(input).hull), `${prefix}hull`, { class: "hull", style: `stroke:${groupColour(group)}` });
    for (const one of sizes) {
      const curve = members.filter((input) => size(input.facts) === one);
      join(curve, prefix + one, { class: "curve", "stroke-dasharray": curve[0]?.dashes, style: `stroke:${curve[0]?.curveColour}` });
    }
  }
  const dot = (input, r) => svg("circle", { ...at(input), r,
    style: `stroke:${input.colour};fill:${verdict(input).hull ? input.colour : "var(--card)"}` });
  chart.inner.append(...shown.map((input) => dot(input, input === focused ? 6.5 : 4)));
  $("#curves").replaceChildren(...legend, html("span", {}, "A hollow point lies off its hull."));
  const under = (event) => {
    const { px, py } = chart.spot(event);
    return nearest(shown, (input) => Math.hypot(at(input).cx - px, at(input).cy - py));
  };
  box.onclick = (event) => focusOn(under(event));
  box.onpointermove = (event) => {
    const near = under(event);
    chart.show(at(near).cx, [dot(near, 8)], [[key(near), near.name],
      [html("b", {}, score(mean(near))), ` at ${scaled(cost(near), unit)}, ${size(near.facts)}`]]);
  };
}

// ---- Score over time ----

const TYPES = { K: ["key", 1], I: ["I", 4], P: ["P", 0], B: ["B", 7] };
const lastFrame = (series) => series.first + (series.values.length - 1) * series.step;
const placeOf = (series, frame) => Math.round((frame - series.first) / series.step);
let view; // the times that are shown; undefined: all

function extent() {
  const scored = inputs.filter((input) => input.series[metric].values.length);
  const low = Math.min(...scored.map((input) => timeOf(input, input.series[metric].first)));
  const high = Math.max(...scored.map((input) => timeOf(input, lastFrame(input.series[metric]))));
  return !scored.length ? [0, 1] : low < high ? [low, high] : [low - 1, high + 1];
}

function zoomTo(low, high) {
  const [first, last] = extent();
  const series = focused.series[metric];
  const least = timeOf(focused, series.first + 8 * series.step) - timeOf(focused, series.first);
  const span = Math.min(Math.max(high - low, least), last - first);
  const from = Math.max(first, Math.min((low + high - span) / 2, last - span));
  view = [from, from + span];
  drawTime();
}

function zoomBy(factor, centre) {
  const [low, high] = view || extent();
  centre ??= (low + high) / 2;
  zoomTo(centre - (centre - low) * factor, centre + (high - centre) * factor);
}

function wireZoom() {
  $("#closer").onclick = () => zoomBy(1 / 2);
  $("#further").onclick = () => zoomBy(2);
  $("#whole").onclick = $("#time").ondblclick = () => zoomBy(1e9);
}

// The places of the lowest and the highest value in each pixel column, so that no dip is lost.
function extremes(input, series, [low, high], pixels) {
  const first = Math.max(0, placeOf(series, frameAt(input, low)) - 1);
  const end = Math.min(series.values.length, placeOf(series, frameAt(input, high)) + 2);
  const width = Math.max(1, Math.floor((end - first) / pixels));
  const columns = [];
  for (let from = first; from < end; from += width) {
    let [least, most] = [from, from];
    for (let i = from + 1; i < Math.min(from + width, end); i++) {
      if (series.values[i] == null) continue;
      if (!(series.values[i] >= (series.values[least] ?? Infinity))) least = i;
      if (!(series.values[i] <= (series.values[most] ?? -Infinity))) most = i;
    }
    columns.push([least, most]);
  }
  return columns;
}

function trace(input, places, { x, y }) {
  const series = input.series[metric];
  let command = "M";
  return places.map((place) => {
    const [value, before] = [series.values[place], command];
    command = value == null ? "M" : "L";
    if (value == null) return "";
    const px = x(timeOf(input, series.first + place * series.step));
    return `${before}${px.toFixed(1)} ${y(value).toFixed(1)}${before === "M" ? "h0" : ""}`;
  }).join("");
}

// Every other shot is shaded, once there is room to tell them apart.
function shadeShots({ inner, area, x }, [low, high]) {
  const [first, last] = [shotAt(low), shotAt(high)];
  if (last - first > (area.right - area.left) / 6) return;
  for (let shot = first | 1; shot <= last; shot += 2) {
    const [from, to] = [x(Math.max(cuts[shot - 1], low)), x(Math.min(cuts[shot] ?? high, high))];
    inner.append(svg("rect", { class: "shot", x: from, width: Math.max(to - from, 0), y: area.top, height: area.bottom - area.top }));
  }
}

function drawSizes(range) {
  const [box, coding] = [$("#sizes"), focused.coding];
  box.hidden = !coding;
  if (!coding) return [];
  const places = extremes(focused, coding, range, box.clientWidth).map(([, most]) => most);
  const top = Math.max(1, ...places.map((place) => coding.values[place]));
  const up = { ...linearAxis(0, top, 3), label: (v) => (v ? scaled(v, "B") : "0") };
  const chart = plot(box, { ...timeAxis(range, 1), ticks: [] }, up, "Frame sizes");
  shadeShots(chart, range);
  const bars = {};
  for (const place of places) {
    const px = chart.x(timeOf(focused, coding.first + place * coding.step));
    const type = coding.types[place] || "P";
    bars[type] = `${bars[type] || ""}M${px.toFixed(1)} ${chart.area.bottom}V${chart.y(coding.values[place]).toFixed(1)}`;
  }
  const width = Math.max(1, Math.min(14, (0.7 * box.clientWidth) / places.length));
  const types = Object.keys(TYPES).filter((type) => bars[type]);
  for (const type of types)
    chart.inner.append(svg("path", { class: "bars", d: bars[type], style: `stroke:${colour(TYPES[type][1])};stroke-width:${width}` }));
  if (!coding.types) return [html("span", {}, `Bars: mean frame size of ${focused.name}`)];
  return [html("span", {}, `Bars: frame sizes of ${focused.name}`),
          ...types.map((type) => html("span", {}, key({ colour: colour(TYPES[type][1]) }), TYPES[type][0]))];
}

function codingText(input, frame) {
  const type = TYPES[input.coding?.types[frame - input.coding.first]];
  return type ? ` · ${type[0]} frame of ${scaled(input.coding.values[frame - input.coding.first], "B")}` : "";
}

// Each input's score at the time of the point that is nearest to `time`.
function readings(time) {
  const read = (input, when) => {
    const series = input.series[metric];
    const frame = series.first + placeOf(series, frameAt(input, when)) * series.step;
    return { input, frame, time: timeOf(input, frame), value: series.values[placeOf(series, frame)] };
  };
  const found = inputs.map((input) => read(input, time)).filter(({ value }) => value != null);
  return found.sort((a, b) => b.value - a.value);
}

function followPointer(box, chart, [low, high]) {
  const { area, x, y } = chart;
  let time = low;
  let pressed;
  const closest = (there, py) => nearest(there, ({ value }) => Math.abs(y(value) - py));
  const point = (wanted, py) => {
    time = wanted;
    let there = readings(time);
    if (!there.length) return chart.show(0, [], []);
    if (MANY) there = there.filter((one) => one.input === focused || one === closest(there, py));
    const lead = there.find(({ input }) => input === focused) || there[0];
    chart.show(x(lead.time),
      [svg("line", { class: "cursor", x1: x(lead.time), x2: x(lead.time), y1: area.top, y2: area.bottom }),
       ...there.map((one) => svg("circle", { cx: x(one.time), cy: y(one.value), r: 4, style: `fill:${one.input.colour}` }))],
      [[frameLabel(lead.input, lead.frame) + shotLabel(lead.time)],
       ...there.map(({ input, frame, value }) => [key(input), html("b", {}, score(value)), ` ${input.name}${codingText(input, frame)}`])]);
  };
  const dragged = (spot) => pressed && Math.abs(spot.px - pressed.px) > 6;
  box.onpointerdown = (event) => {
    pressed = chart.spot(event);
    box.setPointerCapture(event.pointerId);
    point(pressed.value, pressed.py);
  };
  box.onpointercancel = () => (pressed = undefined);
  box.onpointermove = (event) => {
    const spot = chart.spot(event);
    if (!dragged(spot)) return point(spot.value, spot.py);
    chart.show(0, [svg("rect", { class: "choice", x: Math.min(spot.px, pressed.px), width: Math.abs(spot.px - pressed.px),
                                 y: area.top, height: area.bottom - area.top })], []);
  };
  box.onpointerup = (event) => {
    const spot = chart.spot(event);
    const there = readings(spot.value);
    if (dragged(spot)) zoomTo(Math.min(spot.value, pressed.value), Math.max(spot.value, pressed.value));
    else if (there.length && closest(there, spot.py).input !== focused) focusOn(closest(there, spot.py).input);
    pressed = undefined;
  };
  box.onwheel = (event) => {
    const slide = ((event.shiftKey ? event.deltaX || event.deltaY : event.deltaX) * (high - low)) / box.clientWidth;
    if (event.ctrlKey) zoomBy(2 ** Math.max(-1, Math.min(1, event.deltaY / 100)), chart.spot(event).value);
    else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) zoomTo(low + slide, high + slide);
    else return;
    event.preventDefault();
  };
  box.onkeydown = (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const factor = { "+": 1 / 2, "=": 1 / 2, "-": 2 }[event.key];
    if (factor) zoomBy(factor, time > low ? time : undefined);
    if (!move) return;
    const next = timeOf(focused, frameAt(focused, time) + move * focused.series[metric].step);
    if (event.shiftKey) zoomTo(low + (move * (high - low)) / 2, high + (move * (high - low)) / 2);
    else point(Math.max(low, Math.min(high, next)), 0);
  };
}

function drawTime() {
  const box = $("#time");
  const range = view || extent();
  const order = [...inputs.filter((input) => input !== focused), focused];
  const faint = (input) => input !== focused && (MANY || input.sharesColour);
  const places = order.map((input) => extremes(input, input.series[metric], range, box.clientWidth / (faint(input) ? 4 : 1))
    .flatMap(([least, most]) => (faint(input) ? [lowerIsBetter() ? most : least] : least === most ? [least] : [least, most].sort((a, b) => a - b))));
  const bounds = order.flatMap((input, i) => {
    const values = places[i].map((place) => input.series[metric].values[place]).filter((value) => value != null);
    return values.length ? [Math.min(...values), Math.max(...values)] : [];
  });
  const chart = plot(box, timeAxis(range, box.clientWidth / 90), scoreAxis(bounds), "Score over time");
  shadeShots(chart, range);
  order.forEach((input, i) =>
    chart.inner.append(svg("path", { class: faint(input) ? "trace faint" : "trace", d: trace(input, places[i], chart),
                                     style: `stroke:${input.colour};${places[i].length === 1 ? "stroke-width:9" : ""}` })));
  followPointer(box, chart, range);
  const hints = [cuts.length && `Shading alternates with the ${cuts.length + 1} shots.`,
                 data.stride > 1 && `Each point is the worst of ${data.stride} scores.`,
                 !timed && "The axis counts frames.",
                 "Drag, or turn the wheel with Ctrl, to zoom; with Shift, to move."];
  $("#hints").replaceChildren(...drawSizes(range), ...hints.filter(Boolean).map((text) => html("span", {}, text)));
}
