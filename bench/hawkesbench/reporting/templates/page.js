"use strict";
// What every page shares. Text reaches the document only as text nodes, or escaped for plotly.
const page = (() => {
  const drawing = new Set();
  const order = new Intl.Collator("en", { numeric: true });

  async function unpack(id) {
    const bytes = Uint8Array.from(atob(document.getElementById(id).textContent), (letter) => letter.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
  }

  // Run `main(data)`, and then mark the page as ready.
  async function start(main) {
    document.querySelectorAll("table").forEach(makeSortable);
    let data = null;
    if (document.getElementById("packed-data")) {
      document.head.append(element("script", {}, await unpack("packed-plotly")));
      data = JSON.parse(await unpack("packed-data"));
    }
    await main(data);
    await settled();
    document.body.dataset.ready = "true";
  }

  // Resolves once every plot that was asked for is drawn.
  const settled = () => Promise.all(drawing);

  function element(tag, properties = {}, ...children) {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  }

  // Plotly reads tags and links in every label. Only templates keep their markup; a newline breaks a line.
  function inert(value, key = "") {
    if (typeof value === "string" && !key.endsWith("template")) {
      return value.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll("\n", "<br>");
    }
    if (Array.isArray(value)) return value.map((item) => inert(item, key));
    if (value?.constructor !== Object) return value;
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, inert(item, name)]));
  }

  // Draw or redraw a plot in an element, or in the element with this id.
  function plot(target, traces, layout = {}, config = {}) {
    const look = { font: { family: "system-ui, sans-serif", color: "#1c2330" }, margin: { t: 40, r: 20 } };
    const offline = { responsive: true, displaylogo: false, showSendToCloud: false, typesetMath: false };
    const done = Plotly.react(target, inert(traces), inert({ ...look, ...layout }), { ...offline, ...config });
    drawing.add(done);
    return done.finally(() => drawing.delete(done));
  }

  function shown(value) {
    if (typeof value !== "number" || Number.isInteger(value)) return String(value ?? "");
    return String(Number(value.toPrecision(4)));
  }

  // Fill an element, or the element with this id, with a sortable table, and return the table.
  function table(target, { columns, rows }) {
    const line = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, shown(cell))));
    const body = element("tbody");
    rows.forEach((row) => body.append(line("td", row)));
    const made = element("table", {}, element("thead", {}, line("th", columns)), body);
    makeSortable(made);
    const holder = typeof target === "string" ? document.getElementById(target) : target;
    holder.replaceChildren(element("div", { className: "table" }, made));
    return made;
  }

  function makeSortable(table) {
    const headers = [...table.querySelectorAll("thead th")];
    headers.forEach((header, column) => {
      header.tabIndex = 0;
      header.onkeydown = (event) => event.key === "Enter" && header.click();
      header.onclick = () => {
        const descending = header.ariaSort === "ascending";
        headers.forEach((other) => other.removeAttribute("aria-sort"));
        header.ariaSort = descending ? "descending" : "ascending";
        sortRows(table.tBodies[0], column, descending ? -1 : 1);
      };
    });
  }

  // Cells that start with a number come first, by that number; then other text; blanks are always last.
  function sortRows(body, column, direction) {
    const keyed = [...body.rows].map((row) => {
      const text = row.cells[column].textContent.trim();
      const number = parseFloat(text);
      return { row, text, number, kind: text === "" ? 2 : Number.isNaN(number) ? 1 : 0 };
    });
    keyed.sort((a, b) => a.kind - b.kind || direction * (a.number - b.number || order.compare(a.text, b.text)));
    keyed.forEach(({ row }) => body.append(row));
  }

  return { start, settled, element, plot, table };
})();
