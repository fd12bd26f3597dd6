/** A chart that Plotly draws. Plotly is large, so it loads only once such a chart is on the page. */

import { el, write } from "./dom.js";
import { Failure, checkScript } from "./failure.js";
import { unescaped } from "./plain_layout.js";
import { FONT, INK, SIZE, escaped, widthOf, wrapped } from "./svg_text.js";
import { NAME_WIDTH, sheet } from "./svg.js";

/**
 * @typedef {import("./marks.js").Look} Look
 * @typedef {import("./reel.js").Panel} Panel
 */

const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false };

/** @type {Promise<any> | undefined} */
let loading;

/** The server has Plotly beside this module. A published site has to unpack it first. */
export const plotlySource = { url: async () => new URL("plotly.min.js", import.meta.url).href };

/** An exported page has Plotly already. After a failure, the next chart tries again. */
function plotly() {
  const page = /** @type {any} */ (window);
  async function load() {
    const src = await plotlySource.url();
    await new Promise((done) => document.head.append(el("script", { src, onload: done, onerror: done })));
    // A login page in its place loads too, and defines nothing.
    if (page.Plotly) return page.Plotly;
    await checkScript("This chart", src);
    throw new Failure("This chart", src, null);
  }
  return (loading ??= page.Plotly ? Promise.resolve(page.Plotly) : load().catch((error) => ((loading = undefined), Promise.reject(error))));
}

export class PlotlyChart {
  /** @param {HTMLElement} body @param {Look} look */
  constructor(body, look) {
    this.body = body;
    this.look = look;
    /** @type {any} */
    this.plot = body.appendChild(el("div", { class: "gv-plot" }));
    this.failure = body.appendChild(el("p", { class: "gv-failure", role: "alert" }));
    /** @type {Panel} */
    this.panel = {};
    this.busy = this.listening = false;
  }

  /** @param {Panel} panel */
  draw(panel) {
    this.panel = panel;
    if (!this.busy) void this.render();
  }

  /** Draws whatever is newest by the time that it can, so a fast drag builds no backlog. */
  async render() {
    this.busy = true;
    const Plotly = await plotly().catch((error) => write(this.failure, error.message));
    if (Plotly) write(this.failure, "");
    await new Promise((resolve) => setTimeout(resolve));
    this.busy = false;
    const { clientWidth: width, clientHeight: height } = this.plot;
    if (!Plotly || !width || !height) return;
    const { data, layout } = this.figure(this.look.ink, 0.78 * this.look.font, "rgba(0,0,0,0)");
    // The title of an axis is centred on it and never wraps, so in a small chart it must shrink.
    for (const [axis, room] of [[layout.xaxis, width - layout.margin.l], [layout.yaxis, height - Math.abs(layout.margin.b - layout.margin.t)]]) {
      if (axis?.title?.text) axis.title.font.size = Math.min(axis.title.font.size, Math.max(room / (0.52 * axis.title.text.length), 9));
    }
    await Plotly.react(this.plot, data, { ...layout, width, height, uirevision: this.panel.title }, CONFIG);
    if (this.listening || !this.plot.on) return;
    this.listening = true;
    this.plot.on("plotly_click", (/** @type {any} */ { points: [point] }) => {
      const action = [point.pointIndex].flat().reduce((part, i) => part?.[i], point.data.meta?.actions);
      if (action) this.look.act(action);
    });
  }

  /** Plotly writes into what it is given, so it gets a copy. @param {string} color @param {number} size @param {string} paper */
  figure(color, size, paper) {
    const { data, layout } = structuredClone({ data: this.panel.data, layout: this.panel.layout });
    const font = { color, size, family: getComputedStyle(this.body).fontFamily };
    for (const [name, part] of Object.entries(layout)) {
      if (/^.axis/.test(name) && part.title) part.title.font = { size };
    }
    for (const { marker } of data) if (marker?.colorbar) marker.colorbar.title.font = { size };
    const margin = { l: 3.4 * size, r: size, t: (layout.showlegend ? 2.2 : 0.8) * size, b: 3 * size };
    return { data, layout: { font, margin, paper_bgcolor: paper, plot_bgcolor: paper, ...layout } };
  }

  /** The legend stands at the side, and the picture grows to hold it. Plotly would make it scroll. */
  async svg() {
    const { data, layout } = this.figure(INK, 14, "white");
    const named = layout.showlegend ? data.filter((/** @type {any} */ trace) => trace.name && trace.showlegend !== false) : [];
    let [across, down] = [0, 0];
    for (const trace of named) {
      const lines = wrapped(unescaped(trace.name), NAME_WIDTH);
      trace.name = lines.map(escaped).join("<br>");
      [across, down] = [Math.max(across, ...lines.map((line) => 70 + widthOf(line))), down + 1.3 * SIZE * lines.length + 4];
    }
    const [width, height] = [800 + across, Math.ceil(Math.max(440, down + 90))];
    const legend = { x: 1.01, y: 1, font: { size: SIZE } };
    const whole = { ...layout, legend, font: { ...layout.font, family: FONT }, margin: { ...layout.margin, t: 16, r: 14 + across } };
    const options = { format: "svg", width, height, imageDataOnly: true };
    const drawn = await (await plotly()).toImage({ data, layout: whole }, options);
    // Plotly clips the legend to the widths that this browser's font gives.
    const svg = drawn.replace(/ clip-path="url\(['"]?#legend[^)]*\)"/g, "");
    return sheet(this.panel.title, { svg, width, height }, [this.panel.caption, this.panel.source ?? this.look.source]);
  }

  close() {
    void loading?.then((Plotly) => Plotly.purge(this.plot), () => {});
  }
}
