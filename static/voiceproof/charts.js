// Draws the page's figures in its theme. The server names colours by CSS variable, and gives each point a link.
(() => {
  const figures = document.getElementById("figures").textContent;

  function draw() {
    const style = getComputedStyle(document.getElementById("overview"));
    const colour = (name) => style.getPropertyValue(name).trim();
    const themed = JSON.parse(figures, (_, value) => (typeof value === "string" && value.startsWith("--vp-") && colour(value)) || value);
    const axis = { gridcolor: colour("--vp-line"), zeroline: false, fixedrange: true, automargin: true };
    for (const [name, { data, layout }] of Object.entries(themed)) {
      const element = document.getElementById(`chart-${name}`);
      const isNew = !element.data;
      if (layout.height) element.style.height = `${layout.height}px`;
      Plotly.react(element, data, {
        ...layout,
        xaxis: { ...axis, showgrid: false, tickformat: "%-d %b", tickangle: 0, nticks: Math.min(8, element.clientWidth / 70), ...layout.xaxis },
        yaxis: { ...axis, ...layout.yaxis },
        font: { family: style.fontFamily, size: 12, color: colour("--vp-soft") },
        paper_bgcolor: "transparent",
        plot_bgcolor: "transparent",
        margin: { l: 8, r: 8, t: 20, b: 28 },
        legend: { orientation: "h", yanchor: "top", y: -0.14, itemclick: false, itemdoubleclick: false, traceorder: "normal" },
        hovermode: "closest",
        hoverlabel: { bgcolor: colour("--vp-card"), bordercolor: colour("--vp-soft"), font: { color: colour("--vp-text") } },
      }, { displayModeBar: false, responsive: true });
      if (isNew) element.on("plotly_click", ({ points: [point] }) => point.customdata && location.assign(point.customdata));
    }
  }

  draw();
  new MutationObserver(draw).observe(document.documentElement, { attributeFilter: ["class"] });
})();
