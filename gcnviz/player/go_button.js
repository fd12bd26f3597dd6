/** What a press on Start or Cancel does. */

/**
 * @typedef {import("./reel.js").Action} Action
 * @typedef {{action: Action, starts?: boolean}} Button
 */

/**
 * A press names the runs on screen. But the click that leaves a field also sends what was typed there, and so
 * sets up other runs. If the next reel still waits for Start, that is pressed too.
 */
export class GoButton {
  /** @param {(action: Action) => void} act */
  constructor(act) {
    this.act = act;
    /** @type {{reel?: object, button?: Button | null}} */
    this.shown = {};
    /** @type {{reel?: object, button?: Button | null} | null} */
    this.pressed = null;
  }

  press() {
    if (!this.shown.button) return;
    this.pressed = this.shown.button.starts ? this.shown : null;
    this.act(this.shown.button.action);
  }

  /** @param {object} reel @param {Button | null | undefined} button */
  show(reel, button) {
    const { pressed } = this;
    this.shown = { reel, button };
    if (!pressed || pressed.reel === reel) return;
    this.forget();
    if (button?.starts && JSON.stringify(button.action) !== JSON.stringify(pressed.button?.action)) this.act(button.action);
  }

  /** The user has gone on to something else. */
  forget() {
    this.pressed = null;
  }
}
