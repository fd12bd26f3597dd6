/** Starts the player in an exported page. */

import { Player } from "./player.js";
import { embedded } from "./reel.js";

const items = JSON.parse(document.getElementById("reel")?.textContent ?? "[]");
void new Player(document.body, null).feed.follow(embedded(items));
