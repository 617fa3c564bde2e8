// Draws the map. Users' text reaches the page through `textContent` alone.
const data = JSON.parse(document.getElementById("map-data").textContent);
const canvas = document.querySelector("#map canvas");
const tip = document.getElementById("tip");
const [width, height, margin, reach] = [1920, 1440, 30, 40];
const radius = Math.min(14, 2 + 200 / Math.sqrt(data.x.length));
const xs = data.x.map((x) => margin + (x / data.side) * (width - 2 * margin));
const ys = data.y.map((y) => margin + (1 - y / data.side) * (height - 2 * margin));

Object.assign(canvas, { width, height });
const pen = canvas.getContext("2d");
pen.strokeStyle = "#c4c9ce";
for (const [from, to] of data.edges) {
  pen.moveTo(xs[from], ys[from]);
  pen.lineTo(xs[to], ys[to]);
}
pen.stroke();

const chance = 100 / data.colours.length;
Object.assign(pen, { strokeStyle: "#000", lineWidth: 2 });
for (const labelled of [0, 1]) {
  xs.forEach((x, item) => {
    if (data.labelled[item] !== labelled) return;
    pen.beginPath();
    pen.arc(x, ys[item], radius + labelled, 0, 2 * Math.PI);
    pen.fillStyle = data.colours[data.label[item]];
    pen.globalAlpha = 0.2 + (0.8 * Math.max(data.percent[item] - chance, 0)) / (100 - chance);
    pen.fill();
    pen.globalAlpha = 1;
    if (labelled) pen.stroke();
  });
}

canvas.addEventListener("pointermove", (event) => {
  const scale = width / canvas.clientWidth;
  let [nearest, least] = [-1, reach];
  xs.forEach((x, item) => {
    const distance = Math.hypot(x - scale * event.offsetX, ys[item] - scale * event.offsetY);
    if (distance < least) [nearest, least] = [item, distance];
  });
  tip.hidden = nearest < 0;
  if (tip.hidden) return;
  const verdict = `${data.classes[data.label[nearest]]}, ${data.percent[nearest]}%`;
  tip.textContent = `${data.names[nearest]}: ${verdict}\n${data.texts?.[nearest] ?? ""}`;
  const onLeft = event.offsetX < canvas.clientWidth / 2;
  tip.style.left = `${event.offsetX + (onLeft ? 12 : -12 - tip.offsetWidth)}px`;
  tip.style.top = `${event.offsetY + 12}px`;
});
canvas.addEventListener("pointerleave", () => (tip.hidden = true));
