// Telling the open views that a transcript's words have changed.

import { Signal } from "../base/signal.js";

/** Counts the corrections made or undone in this tab. */
export const corrected = new Signal(0);
