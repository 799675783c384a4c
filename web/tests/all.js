// In one process, so that they share the browser and the traces.
import "./overview.js";
import "./explorer.js";
import "./timeline.js";
import "./communication.js";
import "./served.js";
