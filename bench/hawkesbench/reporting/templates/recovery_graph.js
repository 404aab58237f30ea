// The graph, its filter, and the relatives of the node that is picked.
const NAMED_UP_TO = 70;
// More lines than this hide each other.
const LINES_AT_ONCE = 200;
const isPlaced = (node) => data.places[node][0] !== null;
const nodeSize = data.names.length > NAMED_UP_TO ? 8 : 16;

async function setUpGraph() {
  const stated = data.edges.map((pair) => pair.probability).filter((probability) => probability !== null);
  byId("filter").hidden = ![...data.edges, ...data.misses].some((pair) => pair.probability !== null);
  byId("least").value = Math.floor(100 * Math.min(0.5, ...stated)) / 100;
  byId("node").append(...data.names.map((_, node) => page.element("option", { value: node }, shortName(node))));
  byId("least").oninput = byId("node").onchange = byId("every").onchange = drawGraph;
  (await drawGraph()).on("plotly_click", ({ points: [point] }) => {
    const [kind, place] = point.customdata;
    if (kind === 0) pickNode(byId("node").value === String(place) ? "" : place);
    else showEvidence([...data.edges, ...data.misses][place]);
  });
}

function pickNode(node) {
  byId("node").value = node;
  drawGraph();
}

function showEvidence(pair) {
  pickPair(pair);
  rowOf.get(pair).scrollIntoView({ block: "center" });
}

function drawGraph() {
  const least = Number(byId("least").value);
  const picked = byId("node").value === "" ? null : Number(byId("node").value);
  const isNear = (pair) => pair.why === "too little evidence" && pair.probability >= 0.01;
  const passes = (pair) => (!pair.why || isNear(pair)) && (pair.probability ?? 1) >= least;
  const pairs = [...data.edges, ...data.misses].map((pair, place) => ({ pair, place })).filter(({ pair }) => passes(pair));
  const touches = ({ pair }) => picked === null || pair.source === picked || pair.target === picked;
  const between = pairs.filter(({ pair }) => pair.source !== pair.target && isPlaced(pair.source) && isPlaced(pair.target));
  between.sort((one, other) => Math.abs(other.pair.ratio) - Math.abs(one.pair.ratio));
  const shown = byId("every").checked ? between : between.slice(0, LINES_AT_ONCE);
  const own = pairs.filter(touches).map(({ pair }) => pair);
  const hidden = data.names.filter((_, node) => !isPlaced(node)).length;
  byId("least-shown").textContent = least.toFixed(2);
  byId("crowded").hidden = between.length <= LINES_AT_ONCE;
  byId("drawn").textContent = `${pairs.filter(({ pair }) => !pair.why).length} of ${data.edges.length} edges` +
    (shown.length < between.length ? `; the ${shown.length} strongest are drawn, and all of a node that is picked` : "") +
    (hidden ? `; the ${hidden} least connected nodes are not drawn` : "");
  listRelatives(picked, own);
  const fine = nodeSize < 16 || shown.length > 100;
  const traces = [
    ...(picked === null ? lineTraces(shown, fine ? 0.7 : 1, fine) : lineTraces(shown.filter((line) => !touches(line)), 0.08, fine)),
    ...(picked === null ? [] : lineTraces(between.filter(touches), 1, false)),
    nodeTrace(picked, own, pairs.map(({ pair }) => pair)),
  ];
  const bare = { visible: false };
  return page.plot("graph", traces, {
    height: data.names.length > 12 ? 720 : 400, margin: { t: 20, r: 20, l: 20, b: 20 }, showlegend: false,
    hovermode: "closest", xaxis: bare, yaxis: bare, uirevision: "keep the zoom",
  });
}

// A trace has one colour and width, so lines are grouped by those. Each bends, which parts it from its reverse.
function lineTraces(lines, opacity, fine) {
  const strongest = Math.max(...data.edges.filter((pair) => pair.source !== pair.target).map((pair) => Math.abs(pair.ratio)), 1e-12);
  const groups = new Map();
  for (const line of lines) {
    const width = (fine ? 0.35 : 0.9) * (1 + Math.ceil((3 * Math.abs(line.pair.ratio)) / strongest) * 0.8);
    const key = `${colourOf(line.pair)} ${width}`;
    if (!groups.has(key)) groups.set(key, { width, members: [] });
    groups.get(key).members.push(line);
  }
  return [...groups.values()].flatMap(({ width, members }) => {
    const { pair: first } = members[0];
    const color = colourOf(first), head = fine ? 8 : 15;
    const paths = members.map(({ pair }) => bentLine(data.places[pair.source], data.places[pair.target]));
    const along = (axis) => paths.flatMap((path) => [...path.map((point) => point[axis]), null]);
    const drawn = {
      x: along(0), y: along(1), mode: "lines+markers", opacity, hoverinfo: "skip",
      line: { color, width, shape: "spline", dash: first.why ? "dot" : "solid" },
      marker: {
        color, symbol: first.ratio < 0 ? "square" : "arrow", angleref: "previous", opacity: 1, line: { width: 0 },
        standoff: nodeSize / 2 + (first.ratio < 0 ? head / 3 : 0),
        size: paths.flatMap(() => [0, 0, first.ratio < 0 ? 0.7 * head : head, 0]),
      },
    };
    const handles = {
      x: paths.map((path) => path[1][0]), y: paths.map((path) => path[1][1]), mode: "markers", marker: { color, opacity: 0 },
      text: members.map(({ pair }) => `source ${shortName(pair.source)}\ntarget ${shortName(pair.target)}\nratio ${digits(pair.ratio)}`),
      customdata: members.map(({ place }) => [1, place]), hoverinfo: "text",
    };
    return opacity < 0.1 ? [drawn] : [drawn, handles];
  });
}

function bentLine([x0, y0], [x1, y1]) {
  return [[x0, y0], [(x0 + x1) / 2 + 0.06 * (y1 - y0), (y0 + y1) / 2 - 0.06 * (x1 - x0)], [x1, y1]];
}

function nodeTrace(picked, own, pairs) {
  const nodes = data.names.map((_, node) => node).filter(isPlaced);
  const related = new Set([picked, ...own.flatMap((pair) => [pair.source, pair.target])]);
  const loops = new Map(pairs.filter((pair) => pair.source === pair.target).map((pair) => [pair.source, colourOf(pair)]));
  const isNamed = (node) => (picked === null ? nodes.length <= NAMED_UP_TO : related.has(node));
  return {
    x: nodes.map((node) => data.places[node][0]), y: nodes.map((node) => data.places[node][1]), mode: "markers+text",
    text: nodes.map((node) => (isNamed(node) ? shortName(node) : "")), textposition: "top center", cliponaxis: false,
    textfont: { size: 12, shadow: "0 0 3px white, 0 0 3px white" }, hoverinfo: "text", customdata: nodes.map((node) => [0, node]),
    hovertext: nodes.map((node) => `${data.names[node]}\n${data.counts[node]} events`),
    marker: {
      size: nodeSize, color: nodes.map((node) => (node === picked ? "#f2b600" : "#d5e5f7")),
      opacity: nodes.map((node) => (picked === null || related.has(node) ? 1 : 0.3)),
      line: { color: nodes.map((node) => loops.get(node) ?? "#566072"), width: nodes.map((node) => (loops.has(node) ? nodeSize / 6 : 0.8)) },
    },
  };
}

function listRelatives(picked, pairs) {
  if (picked === null) return byId("relatives").replaceChildren();
  const group = (title, own, other) => {
    const buttons = pairs.filter((pair) => pair[own] === picked && !pair.why).map((pair) => {
      const text = `${data.names[pair[other]]} (${pair.ratio > 0 ? "+" : ""}${digits(pair.ratio, 2)})`;
      return page.element("button", { onclick: () => showEvidence(pair) }, text);
    });
    return page.element("div", { id: title.toLowerCase() }, `${title} of ${data.names[picked]}: `, ...(buttons.length ? buttons : ["none"]));
  };
  byId("relatives").replaceChildren(group("Parents", "target", "source"), group("Children", "source", "target"));
}
