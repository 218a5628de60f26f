// ---- Worst moments. Each has two stills: the whole picture, then its detail. ----

const sources = (still) => still.images.map((image) => (typeof image === "number" ? data.stills[image].images[0] : image));

function turn(button, toReference) {
  button.setAttribute("aria-pressed", toReference);
  button.querySelector("span").textContent = toReference ? "Reference" : "Encode";
}

function flipper(still, caption) {
  const images = sources(still).map((src, side) => html("img", { src, alt: ["Reference", "Encode"][side] }));
  const button = html("button", { class: "flip" }, ...images, html("span", {}));
  button.onclick = () => turn(button, button.getAttribute("aria-pressed") !== "true");
  turn(button, false);
  return html("figure", { class: still.crop ? "detail" : "" }, button, html("figcaption", {}, caption));
}

// From clear through red to yellow, up to the map's own worst cell, unless that is slight.
function glow({ cells, columns }) {
  const losses = [...atob(cells)].map((cell) => (cell.charCodeAt(0) / 255) ** 2);
  const worst = Math.max(...losses);
  const pixels = losses.flatMap((loss) => {
    const share = loss / Math.max(worst, 0.05);
    return [255, 460 * Math.max(0, share - 0.5), 20, 230 * share];
  });
  const canvas = html("canvas", { width: columns, height: losses.length / columns });
  canvas.getContext("2d").putImageData(new ImageData(Uint8ClampedArray.from(pixels), columns), 0, 0);
  return { canvas, worst };
}

function lossMap(whole, detail) {
  const scale = 480 / Math.max(whole.map.width, whole.map.height);
  const [width, height] = [whole.map.width, whole.map.height].map((side) => Math.ceil(side * scale));
  const canvas = html("canvas", { width, height, role: "img", "aria-label": "Map of the loss" });
  const heat = glow(whole.map);
  const pictures = [whole, detail].filter((still) => still.images.length).map((still) => html("img", { src: sources(still)[0] }));
  Promise.all(pictures.map((picture) => picture.decode())).then(() => {
    const pen = canvas.getContext("2d");
    pen.filter = "grayscale(0.8) brightness(0.6)";
    pen.drawImage(pictures[0], 0, 0, width, height);
    pen.filter = "none";
    pen.drawImage(heat.canvas, 0, 0, width, height);
    pen.strokeStyle = "#fff";
    if (pictures[1]) pen.strokeRect(...[detail.left, detail.top, pictures[1].naturalWidth, pictures[1].naturalHeight].map((v) => v * scale));
  });
  return html("figure", {}, canvas, html("figcaption", {}, `Loss: local SSIM falls to ${(1 - heat.worst).toFixed(2)}`));
}

function showInTimeline(input, frame) {
  const time = timeOf(input, frame);
  const reach = timeOf(input, frame + 100 * input.series[metric].step) - time;
  focusOn(input);
  zoomTo(time - reach, time + reach);
  $("#timeline").scrollIntoView({ behavior: "smooth" });
}

function moment(whole, detail) {
  const input = inputs[whole.input];
  const link = html("button", { title: "Show in the timeline" }, frameLabel(input, whole.frame));
  link.onclick = () => showInTimeline(input, whole.frame);
  const heading = html("h3", {}, key(input), `${input.name} · ${data.metrics[whole.metric]} `,
                       html("b", {}, score(whole.score, whole.metric)), " · ", link,
                       shotLabel(timeOf(input, whole.frame)) + codingText(input, whole.frame));
  const figures = [whole.images.length > 1 && flipper(whole, "Whole picture"),
                   whole.map && lossMap(whole, detail),
                   detail.images.length && flipper(detail, `Detail at ${detail.left}, ${detail.top}`)];
  return html("div", {}, heading, html("div", { class: "stills" }, ...figures.filter(Boolean)));
}

function drawMoments() {
  const wholes = data.stills.filter((still) => !still.crop);
  $("#worst").hidden = !reference.path;
  $("#moments").classList.toggle("small", wholes.length > 12);
  $("#moments").append(...wholes.map((whole, i) => moment(whole, data.stills[2 * i + 1])));
  let flipped = false;
  $("#flip").onclick = () => {
    flipped = !flipped;
    document.querySelectorAll(".flip").forEach((button) => turn(button, flipped));
  };
  if (wholes.some((still) => !still.images.length))
    $("#worst").append(html("p", { class: "muted" },
      `Pictures are missing: ${data.still_error || "only files that are as they were scored can be read a second time, not pipes or arrays"}.`));
}
