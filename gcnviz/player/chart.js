/** Chart panels. Each holds a Plotly figure. The player draws a `plain` one itself, which needs no download and far less time. */

import { PlainChart } from "./plain_chart.js";
import { PlotlyChart } from "./plotly_chart.js";

export { plotlySource } from "./plotly_chart.js";

/**
 * @typedef {import("./marks.js").Look} Look
 * @typedef {import("./reel.js").Panel} Panel
 */

export class Chart {
  /** @param {HTMLElement} body @param {Look} look */
  constructor(body, look) {
    this.body = body;
    this.look = look;
    /** @type {PlainChart | PlotlyChart | undefined} */
    this.renderer = undefined;
    /** @type {Panel} */
    this.panel = {};
    this.drawn = "";
  }

  /** @param {Panel} panel @param {Panel} next @param {number} share @param {boolean} fresh */
  draw(panel, next, share, fresh) {
    if (!fresh) return;
    const { body, look } = this;
    const drawn = `${body.clientWidth} ${body.clientHeight} ${look.ink} ${look.font}`;
    if (drawn === this.drawn && panel.data === this.panel.data && panel.layout === this.panel.layout) return;
    [this.panel, this.drawn] = [panel, drawn];
    const Renderer = panel.plain ? PlainChart : PlotlyChart;
    if (!(this.renderer instanceof Renderer)) {
      this.close();
      this.renderer = new Renderer(body, look);
    }
    this.renderer.draw(panel);
  }

  svg() {
    return this.renderer?.svg();
  }

  close() {
    this.renderer?.close();
    this.body.replaceChildren();
  }
}
