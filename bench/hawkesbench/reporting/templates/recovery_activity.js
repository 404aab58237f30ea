// The recording at a glance, and the goodness of fit.
const byId = (id) => document.getElementById(id);
const shortName = (node) => {
  const letters = [...data.names[node]];
  return letters.length <= 18 ? data.names[node] : `${letters.slice(0, 8).join("")}…${letters.slice(-9).join("")}`;
};
const INK = "#1c2330", EXCITES = "#c8401e", INHIBITS = "#1f66b8", GREY = "#8a94a6";

const onAxis = (axis, fraction) => axis.start + axis.length * fraction;
const middles = (axis, bins) => Array.from({ length: bins }, (_, bin) => onAxis(axis, (bin + 0.5) / bins));
const timeAxis = (axis) => ({ type: axis.type, title: { text: axis.title }, zeroline: false, exponentformat: "none" });

// An axis with a row for each of these nodes, of which as many are named as fit.
function nodeAxis(nodes) {
  const rows = nodes.map((_, row) => row).filter((row) => row % Math.ceil(nodes.length / 25) === 0);
  const ticktext = rows.map((row) => shortName(nodes[row]));
  return { tickvals: rows, ticktext, range: [nodes.length - 0.5, -0.5], zeroline: false, showgrid: false, tickfont: { size: 10 } };
}

function totalTrace({ axis, total }) {
  const line = { color: INK, width: 1, shape: "hvh" };
  return { x: middles(axis, total.length), y: total, mode: "lines", fill: "tozeroy", fillcolor: "#d9e0ec", line, name: "events", showlegend: false };
}

function drawActivity() {
  const { axis, nodes, counts, boundaries, rasters, asRead } = data.activity;
  const relative = counts.map((row) => {
    const mean = row.reduce((sum, count) => sum + count, 0) / row.length;
    return row.map((count) => (mean ? count / mean : 0));
  });
  const map = {
    type: "heatmap", x: middles(axis, counts[0].length), z: relative, yaxis: "y2", zmin: 0, zmax: 3,
    colorscale: [[0, "#ffffff"], [1 / 3, "#a9c3e3"], [1, "#10284d"]], colorbar: { thickness: 10, len: 0.65, y: 0.33 },
    hovertemplate: "%{z:.2f} times its mean<extra></extra>",
  };
  const boundary = (fraction) => {
    const x = onAxis(axis, fraction);
    return { type: "line", x0: x, x1: x, yref: "paper", y0: 0, y1: 1, line: { color: GREY, width: 1, dash: "dot" } };
  };
  page.plot("rates", [totalTrace(data.activity), map], {
    height: 260 + Math.min(12 * nodes.length, 300), margin: { t: 20, r: 70, l: 120, b: 50 }, shapes: boundaries.map(boundary),
    xaxis: { ...timeAxis(axis), anchor: "y2" },
    yaxis: { domain: [0.72, 1], rangemode: "tozero", title: { text: `events in\n${axis.bin}`, font: { size: 11 } } },
    yaxis2: { ...nodeAxis(nodes), domain: [0, 0.68] },
  });
  byId("stretch").append(...rasters.map(({ name }, place) => page.element("option", { value: place }, name)));
  byId("stretch").onchange = drawRaster;
  drawRaster();
  if (asRead) drawAsRead(asRead);
}

// One broken line draws thousands of marks far faster than as many markers.
function drawRaster() {
  const { axis, rasters } = data.activity;
  const { times, nodes } = rasters[byId("stretch").value];
  const half = Math.max(0.4, data.names.length / 300);
  const x = times.flatMap((time) => [onAxis(axis, time), onAxis(axis, time), null]);
  const y = nodes.flatMap((node) => [node - half, node + half, null]);
  page.plot("raster", [{ x, y, mode: "lines", line: { color: "#1c2330b0", width: 1, simplify: false }, hoverinfo: "skip" }], {
    height: 150 + Math.min(12 * data.names.length, 300), margin: { t: 20, r: 70, l: 120, b: 50 },
    xaxis: timeAxis(axis), yaxis: nodeAxis(data.names.map((_, node) => node)),
  });
}

function drawAsRead(asRead) {
  byId("as-read-figure").hidden = false;
  const names = { burst: "burst of ties", outlier: "outlying stamp", gap: "gap" };
  const marks = asRead.flaws.map(({ kind, spans }) => ({
    x: spans.flatMap(([start, end]) => [onAxis(asRead.axis, start), onAxis(asRead.axis, end), null]),
    y: spans.flatMap(() => [0, 0, null]),
    name: names[kind], mode: kind === "gap" ? "lines" : "markers", cliponaxis: false,
    line: { color: "#e0a100", width: 8 }, marker: { color: EXCITES, size: 11, symbol: kind === "burst" ? "diamond" : "x" },
  }));
  page.plot("as-read", [totalTrace(asRead), ...marks], {
    height: 210, margin: { t: 30, r: 70, l: 120, b: 50 }, showlegend: true, legend: { orientation: "h", y: 1.25 },
    xaxis: timeAxis(asRead.axis), yaxis: { title: { text: `events in\n${asRead.axis.bin}`, font: { size: 11 } } },
  });
}

function drawFit() {
  const { levels, nodes, pooled, events } = data.fit;
  const curve = (quantiles) => ({ x: levels, y: quantiles.map((value, place) => value - levels[place]), mode: "lines" });
  const single = nodes.map(({ node, quantiles }, place) => ({
    ...curve(quantiles), line: { color: "#9db7d8", width: 0.8 }, text: data.names[node], hoverinfo: "text",
    name: "single nodes", legendgroup: "single", showlegend: place === 0,
  }));
  const band = 1.36 / Math.sqrt(Math.max(events, 2));
  page.plot("fit", [...single, { ...curve(pooled), line: { color: "#14457b", width: 2.5 }, name: "all together" }], {
    height: 380, hovermode: "closest",
    shapes: [{ type: "rect", x0: 0, x1: 1, y0: -band, y1: band, fillcolor: "#8a94a650", line: { width: 0 }, layer: "below" }],
    xaxis: { title: { text: "expected quantile of the rescaled gaps" }, range: [0, 1] },
    yaxis: { title: { text: "observed less expected" } },
  });
}
