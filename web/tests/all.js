// In one process, so that they share the browser and the traces.
import "./overview.js";
import "./figures.js";
import "./explorer.js";
import "./timeline.js";
import "./selection.js";
import "./communication.js";
import "./history.js";
import "./served.js";
import "./slow_server.js";
