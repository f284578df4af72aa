// On Classification, the table and the two plots choose one anomaly together, and keys step through
// them. All of that is done here, so the server is asked only for the anomaly's own drawing.
(() => {
  const [GRID, CHOSEN] = ["ranked-grid", "anomaly-chosen"];
  const PLOTS = { "plot-features": ["size", "decay"], "plot-site": ["easting", "northing"] };
  const STEPS = { j: 1, ArrowRight: 1, k: -1, ArrowLeft: -1 };
  const STEPS_IN_THE_TABLE = { ...STEPS, ArrowDown: 1, ArrowUp: -1 };
  const watched = new WeakSet();
  let rows = new Map(); // by ID
  let [chosen, listedSite] = [null, null];

  const plotIn = (id) => document.querySelector(`#${id} .js-plotly-plot`);
  const table = () => (document.getElementById(GRID) ? window.dash_ag_grid?.getApi(GRID) : null);

  function choose(id) {
    if (rows.has(id)) window.dash_clientside.set_props(CHOSEN, { data: id });
  }

  // Moving a marker would redraw every point, so the ring is laid over the plot instead.
  function placeRing(id) {
    const [plot, row] = [plotIn(id), rows.get(chosen)];
    const { xaxis, yaxis } = plot?._fullLayout ?? {};
    if (!xaxis) return;
    const [x, y] = [xaxis, yaxis].map((axis, i) => axis.d2p(row?.[PLOTS[id][i]] ?? NaN));
    const isInView = x >= 0 && x <= xaxis._length && y >= 0 && y <= yaxis._length;
    plot.style.setProperty("--ring-left", `${xaxis._offset + x}px`);
    plot.style.setProperty("--ring-top", `${yaxis._offset + y}px`);
    plot.toggleAttribute("data-ringed", isInView);
  }

  function watchPlot(id) {
    const plot = plotIn(id);
    if (!plot?.on || watched.has(plot)) return;
    watched.add(plot);
    plot.on("plotly_afterplot", () => placeRing(id));
    plot.on("plotly_click", ({ points }) => {
      const text = new DOMParser().parseFromString(points[0].hovertext ?? "", "text/html");
      choose(text.body.textContent);
    });
  }

  function show() {
    const node = table()?.getRowNode(chosen);
    node?.setSelected(true, true);
    if (node) table().ensureNodeVisible(node);
    Object.keys(PLOTS).forEach(placeRing);
  }

  async function listed({ site, columns }) {
    const names = Object.keys(columns ?? {});
    const rowOf = (_, i) => Object.fromEntries(names.map((name) => [name, columns[name][i]]));
    const all = (columns?.target_id ?? []).map(rowOf);
    const api = await window.dash_ag_grid.getApiAsync(GRID);
    api.setGridOption("rowData", all);
    if (!watched.has(api)) api.addEventListener("cellClicked", ({ data }) => choose(data.target_id));
    watched.add(api);
    if (!all.length) return;
    rows = new Map(all.map((row) => [row.target_id, row]));
    if (site !== listedSite) chosen = null; // two sites may use the same IDs
    listedSite = site;
    choose(rows.has(chosen) ? chosen : (all.find((row) => row.rank) ?? all[0]).target_id);
    show();
    for (const id of Object.keys(PLOTS)) {
      await window.uxoFreshness.until(() => plotIn(id)?.on || !document.getElementById(id));
      watchPlot(id);
      placeRing(id);
    }
  }

  document.addEventListener(
    "keydown",
    (event) => {
      const isTyping = event.target.closest("input, textarea, [role=tab], .ag-header");
      const step = (event.target.closest(`#${GRID}`) ? STEPS_IN_THE_TABLE : STEPS)[event.key];
      const isShowing = document.getElementById(GRID)?.offsetParent;
      if (!step || !isShowing || event.ctrlKey || event.metaKey || event.altKey) return;
      if (isTyping && !(event.target.role === "tab" && "jk".includes(event.key))) return;
      event.preventDefault();
      event.stopPropagation();
      const next = table().getDisplayedRowAtIndex(table().getRowNode(chosen)?.rowIndex + step);
      if (next) choose((chosen = next.id));
    },
    { capture: true },
  );

  document.addEventListener("click", ({ target }) => {
    const picture = target.closest?.(".save-picture")?.closest(".card").querySelector("img");
    if (!picture) return;
    const link = { href: picture.src, download: `${picture.alt}.svg` };
    Object.assign(document.createElement("a"), link).click();
  });

  window.dash_clientside ??= {};
  window.dash_clientside.workbench = {
    listed(list) {
      listed(list ?? {});
    },
    chosen(id) {
      if (id) chosen = id;
      if (rows.size) show();
    },
    sought(text) {
      const wanted = text.trim().toLowerCase();
      const found = [...rows.keys()].find((id) => id.toLowerCase() === wanted);
      choose(found);
      return wanted && !found ? "No anomaly has that ID." : null;
    },
    // The part of a plot that is in view, so that the server can draw all that lies there.
    zoomed(change) {
      if (!Object.keys(change ?? {}).some((key) => key.includes("range"))) {
        return window.dash_clientside.no_update;
      }
      const plot = plotIn(window.dash_clientside.callback_context.triggered_id);
      const axes = [plot.layout.xaxis, plot.layout.yaxis];
      if (axes.every((axis) => axis.autorange)) return null;
      const ends = (axis) => axis.range.map((end) => (axis.type === "log" ? 10 ** end : end));
      return { of: plot.layout.uirevision, limits: axes.flatMap(ends) };
    },
  };
})();
